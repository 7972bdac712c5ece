#include "gridkeel/reference/layers/arrays.hpp"

#include <functional>
#include <numeric>

#include "../require.hpp"

namespace gridkeel::reference::layers {
namespace {

/// For each element of `large`, the element of `small` that is broadcast to it.
std::vector<std::int64_t> sources(Shape small, const Shape& large) {
  if (small.size() > large.size()) require_size("a shape that is broadcast", small.size(), large.size());
  small.insert(small.begin(), large.size() - small.size(), 1);
  std::vector<std::int64_t> places{0};
  for (std::size_t axis = 0; axis < large.size(); ++axis) {
    if (small[axis] != 1) require_size("an axis that is broadcast", small[axis], large[axis]);
    std::vector<std::int64_t> longer;
    longer.reserve(places.size() * large[axis]);
    for (const std::int64_t place : places) {
      for (std::int64_t i = 0; i < large[axis]; ++i)
        longer.push_back(small[axis] == 1 ? place : place * small[axis] + i);
    }
    places = std::move(longer);
  }
  return places;
}

}  // namespace

std::int64_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Array::Array(const Shape& extents, const std::vector<double>& exact)
    : shape(extents), values(exact.begin(), exact.end()) {
  require_size("an array", values.size(), size_of(shape));
}

Array reshape(Array array, const Shape& shape) {
  require_size("an array", array.size(), size_of(shape));
  array.shape = shape;
  return array;
}

Array broadcast(const Array& array, const Shape& shape) {
  if (array.shape == shape) return array;
  const std::vector<std::int64_t> from = sources(array.shape, shape);
  Array result(shape);
  for (std::int64_t i = 0; i < result.size(); ++i) result[i] = array[from[i]];
  return result;
}

Array sum_to(const Array& array, const Shape& shape) {
  if (array.shape == shape) return array;
  const std::vector<std::int64_t> to = sources(shape, array.shape);
  std::vector<Sum> sums(size_of(shape));
  for (std::int64_t i = 0; i < array.size(); ++i) sums[to[i]] += array[i];
  Array result(shape);
  for (std::int64_t i = 0; i < result.size(); ++i) result[i] = sums[i].total();
  return result;
}

Array transpose(const Array& matrix) {
  require_size("a matrix's shape", matrix.shape.size(), 2);
  const std::int64_t rows = matrix.shape[0], columns = matrix.shape[1];
  Array result({columns, rows});
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) result[j * rows + i] = matrix[i * columns + j];
  }
  return result;
}

Array times_transpose(const Array& a, const Array& b) {
  require_size("a row", a.width(), b.width());
  const std::int64_t n = b.shape[0], k = b.width();
  Shape shape = a.rows();
  shape.push_back(n);
  Array result(shape);
  for (std::int64_t at = 0; at < result.size(); ++at) {
    const std::int64_t i = at / n, j = at % n;
    Sum sum;
    for (std::int64_t l = 0; l < k; ++l) sum += a[i * k + l] * b[j * k + l];
    result[at] = sum.total();
  }
  return result;
}

}  // namespace gridkeel::reference::layers
