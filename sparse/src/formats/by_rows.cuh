#pragma once

// What every format can do a row at a time, on any device. A Layout has the spans `row_offsets` and `values`,
// and visit(row, f), which calls f(column, slot) for each entry of a row in order; values[slot] is its value.

#include "formats/storage.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {

template <class T, class Layout>
GK_HD T row_times(const Layout& layout, Index row, Span<const T> x) {
  T sum(0);
  layout.visit(row, [&](Index column, Index slot) { sum += layout.values[slot] * x[column]; });
  return sum;
}

template <class T, class Layout>
struct MultiplyRow {
  Layout layout;
  Product<T> product;
  GK_HD void operator()(Index row) const { product.store(row, row_times(layout, row, product.x)); }
};

template <class T, class Layout>
struct MultiplyRowForEnergy {
  Layout layout;
  Span<const T> x;
  Span<T> y;

  GK_HD double operator()(Index row) const {
    const T sum = row_times(layout, row, x);
    y[row] = sum;
    return real(conj(detail::widen(x[row])) * detail::widen(sum));
  }
};

template <class T, class Layout>
struct WriteRow {
  Layout layout;
  GivenValues<T> given;
  Span<T> values;

  GK_HD void operator()(Index row) const {
    Index entry = layout.row_offsets[row];
    layout.visit(row, [&](Index /*column*/, Index slot) { values[slot] = given(entry++); });
  }
};

template <class T, class Layout>
struct ReadRow {
  Layout layout;
  Span<std::uint32_t> rows, columns;
  Span<T> values;

  GK_HD void operator()(Index row) const {
    Index entry = layout.row_offsets[row];
    layout.visit(row, [&](Index column, Index slot) {
      if (!rows.empty()) {
        rows[entry] = static_cast<std::uint32_t>(row);
        columns[entry] = static_cast<std::uint32_t>(column);
      }
      values[entry++] = layout.values[slot];
    });
  }
};

template <class T, class Layout>
struct AddRowToBlock {
  Layout layout;
  int size;
  Span<T> blocks;

  GK_HD void operator()(Index row) const {
    const Index rows = blocks.size() / size;
    const Index first = row - row % size;
    layout.visit(row, [&](Index column, Index slot) {
      if (column >= first && column < first + size)
        blocks[(column - first) * rows + row] += layout.values[slot];
    });
  }
};

/// A format overrides what it has faster kernels for.
template <class T, class Layout>
class StorageByRows : public Storage<T> {
 public:
  void multiply(const Product<T>& product) const override { multiply_rows(layout(), product); }

  bool multiply_with_energy(Span<const T> x, Span<T> y, double* energy) const override {
    transform_reduce(device_, rows_, 0.0, Plus{}, MultiplyRowForEnergy<T, Layout>{layout(), x, y},
                     detail::StoreResult<double>{energy});
    return true;
  }

  void write_values(const GivenValues<T>& given) override {
    for_each(device_, rows_, WriteRow<T, Layout>{layout(), given, values_}, by_rows);
  }

  void read(Span<std::uint32_t> rows, Span<std::uint32_t> columns, Span<T> values) const override {
    for_each(device_, rows_, ReadRow<T, Layout>{layout(), rows, columns, values}, by_rows);
  }

  void add_diagonal_blocks(int size, Span<T> blocks) const override {
    for_each(device_, blocks.size() / size, AddRowToBlock<T, Layout>{layout(), size, blocks}, by_rows);
  }

 protected:
  StorageByRows(Device device, Index rows) : device_(std::move(device)), rows_(rows) {}

  virtual Layout layout() const = 0;
  bool on_gpu() const { return device_.backend() == Backend::cuda; }

  void multiply_rows(const Layout& entries, const Product<T>& product) const {
    for (Index i = 0; i < product.count; ++i) {
      for_each(device_, rows_, MultiplyRow<T, Layout>{entries, product.part(i)}, by_rows);
    }
  }

  Device device_;
  Index rows_;
  Buffer<T> values_;
};

}  // namespace gridkeel::sparse
