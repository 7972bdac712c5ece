#include "input.hpp"

#include <cfloat>

#include "gridkeel/core/error.hpp"
#include "instantiate.hpp"
#include "primitives.cuh"

namespace gridkeel::sparse {
namespace {

using std::to_string;

template <class Int>
struct OutOfRange {
  Span<const Int> indices;
  Index limit;
  GK_HD bool operator()(Index k) const { return indices[k] < 0 || indices[k] >= limit; }
};

template <class Int>
struct Descends {
  Span<const Int> offsets;
  GK_HD bool operator()(Index row) const { return offsets[row + 1] < offsets[row]; }
};

struct BeyondFloat {
  Span<const double> values;
  GK_HD bool operator()(Index k) const {
    return std::fabs(values[k]) > FLT_MAX && std::fabs(values[k]) <= DBL_MAX;
  }
};

template <class T>
struct JoinedParts {
  Span<const double> real_parts, imaginary_parts;

  GK_HD T operator()(Index k) const {
    T value(static_cast<RealOf<T>>(real_parts.empty() ? 1 : real_parts[k]));
    if constexpr (!std::is_floating_point_v<T>) {
      if (!imaginary_parts.empty()) value.im = static_cast<RealOf<T>>(imaginary_parts[k]);
    }
    return value;
  }
};

template <class Int>
void check_indices(const Device& device, Span<const Int> indices, Index limit, const std::string& axis) {
  if (const auto bad = find_first(device, indices.size(), OutOfRange<Int>{indices, limit})) {
    throw InvalidArgument("entry " + to_string(*bad) + " has the " + axis + " index " +
                          to_string(download_one(device, indices, *bad)) + ", but there are " +
                          to_string(limit) + " " + axis + "s, counted from 0");
  }
}

}  // namespace

void check_sizes(Index rows, Index columns, Index entries) {
  const std::string matrix = "a matrix of " + to_string(rows) + " by " + to_string(columns);
  if (rows < 0 || columns < 0) throw InvalidArgument(matrix + " has a negative size");
  if (rows > max_size || columns > max_size || entries > max_size) {
    throw InvalidArgument(matrix + " with " + to_string(entries) + " entries is too large: the limit is " +
                          to_string(max_size) + " (2^31 - 1) rows, columns and entries");
  }
}

template <class Int>
void check_csr(const Device& device, Index rows, Index columns, Span<const Int> row_offsets,
               Span<const Int> column_indices) {
  check_sizes(rows, columns, column_indices.size());
  detail::check_span(device, row_offsets, rows + 1, "row_offsets");
  detail::check_span(device, column_indices, "column_indices");
  const Index first = download_one(device, row_offsets, 0);
  const Index last = download_one(device, row_offsets, rows);
  if (first != 0 || last != column_indices.size()) {
    throw InvalidArgument("row_offsets runs from " + to_string(first) + " to " + to_string(last) +
                          ", not from 0 to the number of entries, " + to_string(column_indices.size()));
  }
  if (const auto row = find_first(device, rows, Descends<Int>{row_offsets})) {
    throw InvalidArgument("row_offsets descends: row " + to_string(*row) + " ends before it starts");
  }
  check_indices(device, column_indices, columns, "column");
}

template <class Int>
Places places_of_csr(const Device& device, Index rows, Index columns, Span<const Int> row_offsets,
                     Span<const Int> column_indices) {
  check_csr(device, rows, columns, row_offsets, column_indices);
  return {rows, columns, rows_of_entries(device, row_offsets, column_indices.size()),
          converted_copy<std::uint32_t>(device, column_indices)};
}

template <class Int>
Places places_of_coo(const Device& device, Index rows, Index columns, Span<const Int> row_indices,
                     Span<const Int> column_indices) {
  check_sizes(rows, columns, row_indices.size());
  detail::check_span(device, row_indices, "row_indices");
  detail::check_span(device, column_indices, row_indices.size(), "column_indices");
  check_indices(device, row_indices, rows, "row");
  check_indices(device, column_indices, columns, "column");
  return {rows, columns, converted_copy<std::uint32_t>(device, row_indices),
          converted_copy<std::uint32_t>(device, column_indices)};
}

Places places_of(const Device& device, const Triplets& triplets) {
  check_sizes(triplets.rows, triplets.columns, triplets.size());
  return places_of_coo<std::int32_t>(device, triplets.rows, triplets.columns,
                                     upload(device, triplets.row_indices),
                                     upload(device, triplets.column_indices));
}

template <class T>
Buffer<T> values_of(const Device& device, const Triplets& triplets) {
  if (std::is_floating_point_v<T> && triplets.is_complex()) {
    throw InvalidArgument("the matrix is complex, so it needs a Matrix<Complex<float>> or <Complex<double>>");
  }
  const auto upload_part = [&](const HostArray<double>& part, const char* name) {
    if (!part.empty()) detail::check_size(part.size(), triplets.size(), name);
    Buffer<double> values = upload(device, part);
    if (std::is_same_v<RealOf<T>, double>) return values;
    if (const auto bad = find_first(device, values.size(), BeyondFloat{values})) {
      throw InvalidArgument("entry (" + to_string(triplets.row_indices[*bad]) + ", " +
                            to_string(triplets.column_indices[*bad]) +
                            "), counted from 0, is too large for float; use double");
    }
    return values;
  };
  return tabulate<T>(device, triplets.size(),
                     JoinedParts<T>{upload_part(triplets.values, "values"),
                                    upload_part(triplets.imaginary_parts, "imaginary_parts")});
}

#define GK_INSTANTIATE_INDICES(Int)                                                             \
  template void check_csr(const Device&, Index, Index, Span<const Int>, Span<const Int>);       \
  template Places places_of_csr(const Device&, Index, Index, Span<const Int>, Span<const Int>); \
  template Places places_of_coo(const Device&, Index, Index, Span<const Int>, Span<const Int>)
GK_INSTANTIATE_INDICES(std::int32_t);
GK_INSTANTIATE_INDICES(std::int64_t);

#define GK_INSTANTIATE(T) template Buffer<T> values_of(const Device&, const Triplets&)
GK_FOR_EACH_SCALAR(GK_INSTANTIATE);

}  // namespace gridkeel::sparse
