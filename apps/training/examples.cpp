#include "training/examples.hpp"

#include <algorithm>
#include <cmath>

#include "ml/scoring.hpp"

namespace gridkeel::apps {
namespace {

/// Welford's running mean and variance, which is exactly 0 for equal values.
struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(double x) {
    const double distance = x - mean;
    mean += distance / ++count;
    squares += distance * (x - mean);
  }
};

}  // namespace

Split split_rows(const Dataset& data, double held_out_share, std::uint64_t seed) {
  Split split;
  for (const Rows& rows : shuffled_classes(data, seed)) {
    const Index size = std::ssize(rows);
    const Index held = std::min<Index>(std::llround(held_out_share * static_cast<double>(size)), size - 1);
    for (Index i = 0; i < size; ++i) (i < held ? split.held_out : split.training).push_back(rows[i]);
  }
  return split;
}

Examples::Examples(const Dataset& data, const Rows& training, bool one_scale) : data_(&data) {
  std::vector<Moments> moments(one_scale ? 1 : data.columns);
  const auto moments_of = [&](Index column) -> Moments& { return moments[one_scale ? 0 : column]; };
  for (const Index row : training) {
    for (Index column = 0; column < data.columns; ++column) moments_of(column).add(data.at(row, column));
  }
  for (Index column = 0; column < data.columns; ++column) {
    const auto [count, mean, squares] = moments_of(column);
    means_.push_back(mean);
    scales_.push_back(squares > 0 ? std::sqrt(count) / std::sqrt(squares) : 0);
  }
}

std::vector<float> Examples::inputs(std::span<const Index> rows) const {
  std::vector<float> values;
  values.reserve(rows.size() * data_->columns);
  for (const Index row : rows) {
    for (Index column = 0; column < data_->columns; ++column) {
      const double standard = (data_->at(row, column) - means_[column]) * scales_[column];
      values.push_back(static_cast<float>(std::clamp(standard, -largest, largest)));
    }
  }
  return values;
}

std::vector<ml::Label> Examples::classes(std::span<const Index> rows) const {
  std::vector<ml::Label> labels;
  labels.reserve(rows.size());
  for (const Index row : rows) labels.push_back(data_->classes.codes[row]);
  return labels;
}

}  // namespace gridkeel::apps
