#pragma once

#include <array>

#include "formats/storage.hpp"

namespace gridkeel::sparse {

/// A matrix in the format chosen for it, and the transposed copies that products have asked for.
template <class T>
class MatrixState {
 public:
  MatrixState(Device on, const Places& places, const MatrixOptions& options);
  template <class Int>
  MatrixState(Device on, const CsrView<T, Int>& borrowed, const MatrixOptions& options);

  void multiply(const Product<T>& product, Operation operation);
  void set_values(Span<const T> values, bool conjugate = false);
  /// By row, but with columns in no stated order, and repeats if the matrix is borrowed.
  Entries<T> read() const;
  Index bytes() const;
  bool is_borrowed() const { return borrowed_values_.has_value(); }

  Device device;
  Index rows, columns, nonzeros = 0;
  Format format = Format::csr;
  Engine engine;
  std::vector<std::string> warnings;
  StoragePointer<T> storage;
  bool known_hermitian = false;

 private:
  void store(const Places& places, Format wanted);
  void review_padding(Index slots, Index longest_row);
  MatrixState& flipped(bool conjugate);

  ValueMap value_map_;
  std::optional<Span<const T>> borrowed_values_;
  /// The transpose, and the adjoint of a complex matrix.
  std::array<std::unique_ptr<MatrixState>, 2> flipped_;
};

}  // namespace gridkeel::sparse
