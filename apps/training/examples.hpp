#pragma once

// A table's rows as a network gets them.

#include <span>
#include <vector>

#include "ml/dataset.hpp"

namespace gridkeel::apps {

using Rows = std::vector<Index>;

struct Split {
  Rows training, held_out;
};

/// Holds out this share of each class, by chance, but never a class's last row.
Split split_rows(const Dataset& data, double held_out_share, std::uint64_t seed);

/// Standardises rows by the means and deviations of the training rows alone. It refers to the dataset.
class Examples {
 public:
  /// In deviations from the mean. A rare value in a nearly constant column would otherwise drown the rest.
  static constexpr double largest = 5;

  /// An image's pixels share one scale, since a filter takes them all alike.
  Examples(const Dataset& data, const Rows& training, bool one_scale);

  /// [row, column]. A column that is constant in training gives 0.
  std::vector<float> inputs(std::span<const Index> rows) const;
  std::vector<ml::Label> classes(std::span<const Index> rows) const;

 private:
  const Dataset* data_;
  /// [column]: an input is (x - mean) scale.
  std::vector<double> means_, scales_;
};

}  // namespace gridkeel::apps
