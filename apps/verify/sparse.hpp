#pragma once

// What --verify does for the sparse apps. The reference is quick here, so it checks the whole result.

#include <cstdint>
#include <optional>
#include <vector>

#include "gridkeel/io/array.hpp"
#include "gridkeel/sparse/matrix.hpp"

namespace gridkeel::apps {

constexpr double double_product_threshold = 1e-10;
constexpr double float_product_threshold = 1e-5;

/// The largest error of a column of y = op(A) x, relative to |op(A)| |x|: terms that cancel leave their
/// rounding errors behind, however small y is.
double verify_product(const sparse::Triplets& a, sparse::Operation operation, const io::Array& x,
                      const io::Array& y);

/// Twice the tolerance, since two residuals that are summed in different orders differ by rounding.
double solution_threshold(double tolerance);

/// The largest |b - A x| / |b| of a column. Without b, it is A times ones.
double verify_solution(const sparse::Triplets& a, const std::optional<io::Array>& b, const io::Array& x);

/// The share of the vertices whose level or parent is wrong.
double verify_search(const sparse::Triplets& edges, Index source, bool undirected,
                     const std::vector<std::int32_t>& levels, const std::vector<std::int32_t>& parents);

}  // namespace gridkeel::apps
