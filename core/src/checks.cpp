#include "gridkeel/core/detail/checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/core/linear_operator.hpp"
#include "gridkeel/core/view.hpp"

namespace gridkeel::detail {
namespace {

std::string describe(MemorySpace space) {
  if (space.kind == MemorySpace::Kind::cuda) return fmt::format("the memory of cuda:{}", space.ordinal);
  return space.kind == MemorySpace::Kind::host ? "host memory" : "the checked CPU device's memory";
}

}  // namespace

void check_memory(const Device& device, MemorySpace space, const void* data, Index size,
                  std::size_t alignment, std::string_view what) {
  if (size == 0) return;
  if (size < 0) throw InvalidArgument(fmt::format("{} has the negative size {}", what, size));
  if (data == nullptr)
    throw InvalidArgument(fmt::format("{} has {} elements but a null pointer", what, size));
  if (space != device.space()) {
    throw InvalidArgument(
        fmt::format("{} is in {}, but the device is {}", what, describe(space), device.name()));
  }
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    throw InvalidArgument(fmt::format("{} at {} is not aligned to {} bytes", what, data, alignment));
  }
}

void check_size(Index size, Index expected, std::string_view what) {
  if (size != expected) {
    throw InvalidArgument(fmt::format("{} has {} elements where {} are expected", what, size, expected));
  }
}

void check_disjoint(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes,
                    std::string_view what) {
  const auto a_begin = reinterpret_cast<std::uintptr_t>(a);
  const auto b_begin = reinterpret_cast<std::uintptr_t>(b);
  if (std::max(a_begin, b_begin) < std::min(a_begin + a_bytes, b_begin + b_bytes)) {
    throw InvalidArgument(fmt::format("{} overlap in memory", what));
  }
}

Index count_arrays(Index size, Index each, std::string_view what) {
  if (size == 0) return 0;
  if (each == 0 || size % each != 0) {
    throw InvalidArgument(fmt::format("{} has {} elements, which is no multiple of {}", what, size, each));
  }
  return size / each;
}

Index count_vectors(Index input_size, Index input_length, Index output_size, Index output_length) {
  const Index count = input_length > 0 ? count_arrays(input_size, input_length, "the operator's input")
                                       : count_arrays(output_size, output_length, "the operator's output");
  check_size(input_size, count * input_length, "the operator's input");
  check_size(output_size, count * output_length, "the operator's output");
  return output_size == 0 ? 0 : count;
}

void check_operator_shape(Index rows, Index columns) {
  if (rows < 0 || columns < 0) {
    throw InvalidArgument(fmt::format("an operator cannot have {} rows and {} columns", rows, columns));
  }
}

void check_view(const Index* extents, const Index* strides, int rank, Index size) {
  bool empty = false;
  bool negative = false;
  long double last = 0;
  for (int axis = 0; axis < rank; ++axis) {
    empty = empty || extents[axis] == 0;
    negative = negative || extents[axis] < 0 || strides[axis] < 0;
    last += (static_cast<long double>(extents[axis]) - 1) * static_cast<long double>(strides[axis]);
  }
  if (negative || (!empty && last >= static_cast<long double>(size))) {
    throw InvalidArgument(fmt::format("a view with extents [{}] and strides [{}] does not lie in {} elements",
                                      fmt::join(extents, extents + rank, ", "),
                                      fmt::join(strides, strides + rank, ", "), size));
  }
}

void check_window(int axis, int rank, const Index* extents, Index first, Index count) {
  if (axis < 0 || axis >= rank || first < 0 || count < 0 || count > extents[axis] - first) {
    throw InvalidArgument(fmt::format("a window of {} from {} on axis {} does not lie in extents [{}]", count,
                                      first, axis, fmt::join(extents, extents + rank, ", ")));
  }
}

void check_block_count(Index blocks, const GridShape& shape) {
  if (blocks > std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument(fmt::format(
        "for_each: the grid {} is too large for one launch; pass its cell count", to_string(shape)));
  }
}

void refuse_host_only_kernel(const Device& device) {
  throw Unavailable(
      fmt::format("this kernel was compiled without nvcc, so it cannot run on {}", device.name()));
}

}  // namespace gridkeel::detail
