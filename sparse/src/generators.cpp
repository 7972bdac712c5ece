#include "gridkeel/sparse/generators.hpp"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "gridkeel/core/detail/execution.hpp"
#include "gridkeel/core/detail/memory.hpp"
#include "gridkeel/core/error.hpp"
#include "gridkeel/core/random.hpp"

namespace gridkeel::sparse {
namespace {

/// The entries of a square matrix, to be filled by many threads.
class Entries {
 public:
  Entries(double size, double count, bool with_values) {
    if (size > max_size || count > max_size) {
      throw InvalidArgument(fmt::format("a matrix of {:.0f} rows and {:.0f} entries is above the limit of {}",
                                        size, count, max_size));
    }
    const double bytes = count * (with_values ? 16 : 8);
    if (bytes > static_cast<double>(detail::available_host_memory())) {
      throw OutOfMemory(fmt::format("the matrix needs {} of host memory, which is not there",
                                    detail::describe_bytes(bytes)));
    }
    size_ = static_cast<Index>(size);
    rows_.resize(static_cast<Index>(count));
    columns_.resize(rows_.size());
    values_.resize(with_values ? rows_.size() : 0);
  }

  void set(Index entry, Index row, Index column, double value) {
    rows_[entry] = static_cast<std::int32_t>(row);
    columns_[entry] = static_cast<std::int32_t>(column);
    if (!values_.empty()) values_[entry] = value;
  }

  Triplets finish() { return {size_, size_, std::move(rows_), std::move(columns_), std::move(values_)}; }

 private:
  Index size_;
  std::vector<std::int32_t> rows_, columns_;
  std::vector<double> values_;
};

template <class Body>
void in_parallel(Index count, const Body& body) {
  constexpr Index grain = 1 << 14;
  detail::for_each_range(Device::cpu(), count, grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) body(i);
  });
}

/// A grid's cells and the faces between them.
struct Cells {
  explicit Cells(const GridShape& shape)
      : rank(shape.rank()),
        count(shape.count()),
        size{shape.x(), shape.y(), shape.z()},
        stride{1, shape.x(), shape.x() * shape.y()} {}

  Index position(Index cell, int axis) const { return cell / stride[axis] % size[axis]; }

  /// How many neighbours the cells before `cell` have between them.
  Index neighbours_before(Index cell) const {
    Index total = 0;
    for (int axis = 0; axis < rank && cell > 0; ++axis) {
      const Index period = stride[axis] * size[axis];
      const Index inner = period - stride[axis];
      const Index rest = cell % period;
      total += 2 * (cell / period) * inner + std::min(rest, inner) + std::max<Index>(rest - stride[axis], 0);
    }
    return total;
  }

  int rank;
  Index count;
  std::array<Index, 3> size, stride;
};

Triplets grid_entries(const GridShape& shape, bool is_matrix, std::optional<std::uint64_t> seed) {
  const Cells cells(shape);
  const auto first_entry = [&](Index cell) { return cells.neighbours_before(cell) + (is_matrix ? cell : 0); };
  Entries entries(static_cast<double>(cells.count),
                  cells.count > max_size ? 0 : static_cast<double>(first_entry(cells.count)), is_matrix);
  // A face belongs to the cell above it, except on the upper wall.
  const auto coefficient = [&](Index cell, int axis, bool upper_wall = false) {
    if (!seed) return 1.0;
    const RandomBits bits = philox(*seed, cell, 2 * axis + (upper_wall ? 1 : 0));
    return 0.5 + uniform_double(bits.word[0], bits.word[1]);
  };
  in_parallel(cells.count, [&](Index cell) {
    Index entry = first_entry(cell);
    double diagonal = 0;
    for (int axis = cells.rank - 1; axis >= 0; --axis) {
      const double c = coefficient(cell, axis);
      diagonal += c;
      if (cells.position(cell, axis) > 0) entries.set(entry++, cell, cell - cells.stride[axis], -c);
    }
    const Index diagonal_entry = is_matrix ? entry++ : 0;
    for (int axis = 0; axis < cells.rank; ++axis) {
      const bool at_wall = cells.position(cell, axis) + 1 == cells.size[axis];
      const double c = at_wall ? coefficient(cell, axis, true) : coefficient(cell + cells.stride[axis], axis);
      diagonal += c;
      if (!at_wall) entries.set(entry++, cell, cell + cells.stride[axis], -c);
    }
    if (is_matrix) entries.set(diagonal_entry, cell, cell, diagonal);
  });
  return entries.finish();
}

/// A permutation of the numbers below 2^bits: adding, an odd factor and a shifted XOR can each be undone.
std::uint32_t scrambled(std::uint32_t vertex, int bits, const RandomBits& keys) {
  const std::uint32_t mask = (std::uint32_t{1} << bits) - 1;
  for (const std::uint32_t key : keys.word) {
    vertex = (vertex + (key >> 7)) * (key | 1) & mask;
    vertex ^= vertex >> (bits / 2 + 1);
  }
  return vertex;
}

}  // namespace

Triplets stencil_matrix(const GridShape& shape, const StencilOptions& options) {
  return grid_entries(shape, true, options.seed);
}

Triplets grid_graph(const GridShape& shape) { return grid_entries(shape, false, std::nullopt); }

Triplets rmat_matrix(int scale, Index edges_per_vertex, const RmatOptions& options) {
  if (scale < 0 || scale > 30 || edges_per_vertex < 0) {
    throw InvalidArgument(
        fmt::format("rmat_matrix needs a scale from 0 to 30 and 0 or more edges a vertex, not {} and {}",
                    scale, edges_per_vertex));
  }
  const double vertices = std::ldexp(1.0, scale);
  Entries entries(vertices, vertices * static_cast<double>(edges_per_vertex), options.weighted);
  const RandomBits keys = philox(options.seed, ~std::uint64_t{0});
  in_parallel(edges_per_vertex << scale, [&](Index edge) {
    std::uint32_t row = 0;
    std::uint32_t column = 0;
    RandomBits bits{};
    // Each bit of the two numbers picks a quadrant, with 16 random bits.
    for (int bit = 0; bit < scale; ++bit) {
      if (bit % 8 == 0) bits = philox(options.seed, edge, 1 + bit / 8);
      const double pick = (bits.word[bit % 8 / 2] >> (bit % 2 * 16) & 0xffff) * 0x1p-16;
      const int quadrant = int{pick >= 0.57} + int{pick >= 0.76} + int{pick >= 0.95};
      row = 2 * row + quadrant / 2;
      column = 2 * column + quadrant % 2;
    }
    if (options.scramble) {
      row = scrambled(row, scale, keys);
      column = scrambled(column, scale, keys);
    }
    if (options.weighted) bits = philox(options.seed, edge);
    entries.set(edge, row, column, 2 * uniform_double(bits.word[0], bits.word[1]) - 1);
  });
  return entries.finish();
}

}  // namespace gridkeel::sparse
