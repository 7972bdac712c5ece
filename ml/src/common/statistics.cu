#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/statistics.hpp"
#include "gridkeel/core/detail/find.cuh"
#include "gridkeel/core/error.hpp"

namespace gridkeel::ml {
namespace {

using detail::larger;
using detail::smaller;

/// Of some rows of one column. The sums are about its value in the heaviest row, so that they do not cancel.
struct Tally {
  double low, high, least_magnitude, weight, sum, squares;
  bool is_bad;

  GK_HD void add(const Tally& other) {
    *this = {
        smaller(low, other.low), larger(high, other.high), smaller(least_magnitude, other.least_magnitude),
        weight + other.weight,   sum + other.sum,          squares + other.squares,
        is_bad || other.is_bad};
  }
};

// Row r belongs to lane r mod lanes, and each lane takes its rows in order.
template <class T>
struct TallyLane {
  Chunk<T> chunk;
  Index lanes;
  Span<const T> origins;
  Span<Tally> tallies;

  GK_HD void operator()(Index item) const {
    const Index column = item % chunk.columns;
    const double origin = origins[column];
    Tally tally = chunk.first == 0 ? Tally{origin, origin, HUGE_VAL, 0, 0, 0, false} : tallies[item];
    for (Index row = detail::wrap(item / chunk.columns - chunk.first, lanes); row < chunk.rows;
         row += lanes) {
      const double value = chunk.at(row, column);
      const double weight = chunk.weight(row);
      const double offset = value - origin;
      tally.add({value, value, value != 0 ? std::fabs(value) : HUGE_VAL, weight, weight * offset,
                 weight * offset * offset, !(std::fabs(value) <= largest_value)});
    }
    tallies[item] = tally;
  }
};

struct FoldLanes {
  Index kept;
  Span<Tally> tallies;

  GK_HD void operator()(Index item) const {
    Tally tally = tallies[item];
    for (Index i = item + kept; i < tallies.size(); i += kept) tally.add(tallies[i]);
    tallies[item] = tally;
  }
};

template <class T>
struct IsOutside {
  Span<const T> values;
  double low;
  GK_HD bool operator()(Index i) const { return !(values[i] >= low && values[i] <= largest_value); }
};

struct WeightRange {
  /// The least is of those above zero.
  double least = HUGE_VAL, largest = 0;
  Index first_heaviest_row = 0;

  GK_HD WeightRange operator+(const WeightRange& other) const {
    const bool is_heavier = largest > other.largest ||
                            (largest == other.largest && first_heaviest_row < other.first_heaviest_row);
    return {smaller(least, other.least), larger(largest, other.largest),
            is_heavier ? first_heaviest_row : other.first_heaviest_row};
  }
};

template <class T>
struct WeightRangeOfRow {
  Span<const T> weights;
  GK_HD WeightRange operator()(Index row) const {
    return {weights[row] > 0 ? weights[row] : HUGE_VAL, weights[row], row};
  }
};

template <class T>
struct WeightedTerm {
  Span<const T> weights;
  Span<const double> values;
  GK_HD double operator()(Index row) const { return values[row] * (weights.empty() ? 1 : weights[row]); }
};

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  throw InvalidArgument(text.str());
}

template <class T>
WeightRange weight_range(const Device& device, Span<const T> weights, std::string_view caller) {
  if (weights.empty()) return {1, 1, 0};
  if (const auto row = detail::find_first(device, weights.size(), IsOutside<T>{weights, 0})) {
    refuse(caller, ": the weight of row ", *row, " is ", detail::download_one(device, weights, *row),
           "; weights lie between 0 and ", largest_value);
  }
  const WeightRange range =
      transform_reduce(device, weights.size(), WeightRange{}, Plus{}, WeightRangeOfRow<T>{weights});
  if (range.largest == 0) refuse(caller, ": all weights are zero");
  return range;
}

int octaves_between(double least, double largest) {
  return least < largest ? std::ilogb(largest) - std::ilogb(least) + 1 : 0;
}

template <class T>
void refuse_bad_value(const PointSource<T>& points, std::string_view caller) {
  const Device& device = points.device();
  points.for_each_chunk([&](const Chunk<T>& chunk) {
    const auto at =
        detail::find_first(device, chunk.values.size(), IsOutside<T>{chunk.values, -largest_value});
    if (!at) return;
    refuse(caller, ": row ", chunk.first + *at / chunk.columns, ", column ", *at % chunk.columns,
           " (counted from 0) is ", detail::download_one(device, chunk.values, *at),
           "; values are finite, and within ", largest_value);
  });
}

Index lane_count(const Device& device, Index rows, Index columns) {
  const Index busy_items = device.backend() == Backend::cuda ? 1 << 18 : 1 << 9;
  return std::max<Index>(std::min(busy_items / columns, rows / 128), 1);
}

}  // namespace

double Statistics::reach(Index column, double origin) const {
  return std::max(std::abs(lows[column] - origin), std::abs(highs[column] - origin));
}

Index statistics_bytes(const Device& device, Index rows, Index columns) {
  return (lane_count(device, rows, columns) + 1) * columns * Index{sizeof(Tally)};
}

template <class T>
Statistics measure_statistics(const PointSource<T>& points, std::string_view caller) {
  const Device& device = points.device();
  const Index columns = points.columns();
  const Index lanes = lane_count(device, points.rows(), columns);
  Statistics statistics;
  const WeightRange weights = weight_range(device, points.weights(), caller);
  statistics.largest_weight = weights.largest;
  statistics.weight_octaves = octaves_between(weights.least, weights.largest);

  Buffer<Tally> tallies(device, lanes * columns);
  Buffer<T> origins(device, columns);
  copy(device, points.row(weights.first_heaviest_row).values, origins);
  // A lane strides through memory, so the CPU takes what its cache holds.
  const Index step = device.backend() == Backend::cpu ? lanes * 512 : points.rows();
  points.for_each_chunk([&](const Chunk<T>& chunk) {
    for (Index row = 0; row < chunk.rows; row += step) {
      const Chunk<T> part = chunk.part(row, std::min(step, chunk.rows - row));
      for_each(device, tallies.size(), TallyLane<T>{part, lanes, origins, tallies},
               LaunchOptions{.grain = 32});
    }
  });
  for (Index left = lanes; left > 1;) {
    const Index kept = detail::ceil_div(left, 64);
    for_each(device, kept * columns, FoldLanes{kept * columns, tallies.span().first(left * columns)});
    left = kept;
  }

  const std::vector<T> origin_values = download(origins);
  for (const Tally& tally : download(device, tallies.span().first(columns))) {
    if (tally.is_bad) refuse_bad_value(points, caller);
    const double offset = tally.sum / tally.weight;
    statistics.means.push_back(origin_values[statistics.lows.size()] + offset);
    statistics.variances.push_back(std::max(tally.squares / tally.weight - offset * offset, 0.0));
    statistics.lows.push_back(tally.low);
    statistics.highs.push_back(tally.high);
    statistics.total_weight = tally.weight;
    statistics.value_octaves = std::max(
        statistics.value_octaves, octaves_between(tally.least_magnitude, std::max(-tally.low, tally.high)));
  }
  return statistics;
}

template <class T>
double weighted_sum(const PointSource<T>& points, Span<const double> values) {
  return transform_reduce(points.device(), values.size(), 0.0, Plus{},
                          WeightedTerm<T>{points.weights(), values});
}

template double weighted_sum(const PointSource<float>&, Span<const double>);
template double weighted_sum(const PointSource<double>&, Span<const double>);
template Statistics measure_statistics(const PointSource<float>&, std::string_view);
template Statistics measure_statistics(const PointSource<double>&, std::string_view);

}  // namespace gridkeel::ml
