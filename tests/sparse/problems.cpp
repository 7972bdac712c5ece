#include "problems.hpp"

#include <algorithm>

#include "gridkeel/sparse/generators.hpp"

namespace gridkeel::testing {

using sparse::Engine;
using sparse::Format;

sparse::Triplets triplets_of(Index rows, Index columns, const std::vector<reference::Entry>& entries) {
  std::vector<std::int32_t> row(entries.size());
  std::vector<std::int32_t> column(entries.size());
  std::vector<double> re(entries.size());
  std::vector<double> im(entries.size());
  for (std::size_t k = 0; k < entries.size(); ++k) {
    row[k] = static_cast<std::int32_t>(entries[k].row);
    column[k] = static_cast<std::int32_t>(entries[k].column);
    re[k] = entries[k].value.real();
    im[k] = entries[k].value.imag();
  }
  if (std::all_of(im.begin(), im.end(), [](double part) { return part == 0; })) im.clear();
  return {rows, columns, row, column, re, im};
}

sparse::Triplets random_matrix(const std::vector<Index>& lengths, Index columns, bool complex, Index reach) {
  std::mt19937 random(lengths.size());
  std::normal_distribution<double> normal;
  std::vector<reference::Entry> entries;
  for (Index row = 0; row < std::ssize(lengths); ++row) {
    std::uniform_int_distribution<Index> column(std::clamp<Index>(row - reach, 0, columns - 1),
                                                std::min(row + reach, columns - 1));
    for (Index k = 0; k < lengths[row]; ++k) {
      entries.push_back({row, column(random), {normal(random), complex ? normal(random) : 0}});
    }
  }
  std::shuffle(entries.begin(), entries.end(), random);
  return triplets_of(std::ssize(lengths), columns, entries);
}

sparse::Triplets positive_definite(Index width, Index height, bool complex) {
  auto matrix = reference::to_sparse(sparse::stencil_matrix({width, height}, {.seed = 3}));
  if (complex) {
    const auto angles = random_vector<double>(matrix.rows);
    for (auto& entry : matrix.entries)
      entry.value *= std::polar(1.0, angles[entry.row] - angles[entry.column]);
  }
  return triplets_of(matrix.rows, matrix.columns, matrix.entries);
}

std::vector<sparse::MatrixOptions> every_format(const Device& device) {
  std::vector<sparse::MatrixOptions> all{{Format::automatic}, {Format::coo}, {Format::csr},
                                         {Format::ell},       {Format::hyb}, {Format::sell}};
  if (device.backend() == Backend::cuda) {
    all.insert(all.end(), {{Format::csr, Engine::cusparse}, {Format::coo, Engine::cusparse}});
  }
  return all;
}

std::string describe(const sparse::MatrixOptions& options) {
  return std::string(to_string(options.format)) + " by " + std::string(to_string(options.engine));
}

}  // namespace gridkeel::testing
