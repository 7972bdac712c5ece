#pragma once

#include <memory>

#include "formats/product.hpp"
#include "gridkeel/sparse/matrix.hpp"
#include "pattern.hpp"

namespace gridkeel::sparse {

/// A matrix in one format. Its entries are numbered row by row, as in the Pattern that it was made from.
template <class T>
class Storage {
 public:
  virtual ~Storage() = default;

  virtual void multiply(const Product<T>& product) const = 0;
  /// See SolverHooks::apply_with_energy.
  virtual bool multiply_with_energy(Span<const T> /*x*/, Span<T> /*y*/, double* /*energy*/) const {
    return false;
  }

  virtual void write_values(const GivenValues<T>& values) = 0;
  /// Leaves out the indices if their spans are empty.
  virtual void read(Span<std::uint32_t> rows, Span<std::uint32_t> columns, Span<T> values) const = 0;
  /// Adds a(i, j) to blocks[(j % size) * rows + i], where i and j lie in one diagonal block of `size`.
  virtual void add_diagonal_blocks(int size, Span<T> blocks) const = 0;
  virtual Index bytes() const = 0;
};

template <class T>
using StoragePointer = std::unique_ptr<Storage<T>>;

// These take the pattern's indices, and leave the values to be written.

template <class T>
StoragePointer<T> make_csr(const Device& device, Pattern& pattern, Engine engine);
/// ELL for the first `width` entries of each row, and COO for the rest. Either part may be empty.
template <class T>
StoragePointer<T> make_hybrid(const Device& device, Pattern& pattern, Engine engine, Index width);
template <class T>
StoragePointer<T> make_sliced_ell(const Device& device, Pattern& pattern);

template <class T, class Int>
StoragePointer<T> make_borrowed_csr(const Device& device, const CsrView<T, Int>& csr, Engine engine);

}  // namespace gridkeel::sparse
