// On each piece of the path the model's slope is  -d.d + theta t d.d - p'N (c + t p),  with p = V'd and c =
// V'z. Passing a breakpoint changes p, c and d.d by terms that do not depend on them. So the breakpoints are
// sorted and cut into chunks, a prefix sum gives the state at the start of each chunk, and all chunks are
// walked at once. The earliest one that finds a minimum has the Cauchy point.

#include <algorithm>
#include <cstring>

#include "optimize/lbfgs/cauchy.hpp"
#include "optimize/lbfgs/selection.cuh"
#include "optimize/totals.cuh"

namespace gridkeel::solvers {
namespace {

constexpr Index shortest_chunk = 4;
/// Between these limits the chunks' states take one byte for each variable.
constexpr Index fewest_chunks = 64;
constexpr Index most_chunks = 32768;
/// Once d.d has fallen to this share, subtraction has cost it half its digits.
constexpr double least_trusted_share = 1e-8;
constexpr double least_curvature_share = std::numeric_limits<double>::epsilon();

/// p, then c, then d.d, `stride` apart.
struct State {
  double* first;
  Index stride;
  Index columns;

  static constexpr GK_HD Index size(Index count) { return 2 * count + 1; }
  GK_HD double& operator[](Index k) const { return first[k * stride]; }
  GK_HD double& moving(Index a) const { return (*this)[a]; }
  GK_HD double& stopped(Index a) const { return (*this)[columns + a]; }
  GK_HD double& speed_squared() const { return (*this)[2 * columns]; }

  /// t = (d.d + p'N c) / (theta d.d - p'N p)
  GK_HD double best_time(double theta, const double* middle) const {
    double fall = speed_squared();
    const double plain_curvature = theta * fall;
    double curvature = plain_curvature;
    for (Index a = 0; a < columns; ++a) {
      double row = 0;
      for (Index b = 0; b < columns; ++b) row += middle[a * columns + b] * moving(b);
      fall += row * stopped(a);
      curvature -= row * moving(a);
    }
    return fall / detail::larger(curvature, least_curvature_share * plain_curvature);
  }
};

std::vector<double> flatten(const Piece& piece) {
  std::vector<double> state = piece.moving;
  state.insert(state.end(), piece.stopped.begin(), piece.stopped.end());
  state.push_back(piece.speed_squared);
  return state;
}

template <class T, bool FindBreakpoints>
struct MeasurePath {
  Path<T> path;
  double time;

  GK_HD PathSums operator()(Index i) const {
    const double g = path.g[i];
    const T breakpoint = FindBreakpoints ? path.find_breakpoint(i) : path.breakpoints[i];
    if (FindBreakpoints) path.breakpoints[i] = breakpoint;
    return breakpoint > time ? PathSums{g * g, breakpoint} : PathSums{};
  }
};

struct AddPathSums {
  GK_HD PathSums operator()(const PathSums& a, const PathSums& b) const {
    return {a.speed_squared + b.speed_squared, detail::smaller(a.next_breakpoint, b.next_breakpoint)};
  }
};

template <class T>
struct StopsBetween {
  Span<const T> breakpoints;
  double after, until;

  GK_HD bool operator()(Index i) const {
    const double time = breakpoints[i];
    return time > after && time <= until;
  }
};

/// Positive numbers are ordered as their bits are. Word 0 is the least significant.
template <class T>
struct TakeKeys {
  Span<const T> breakpoints;
  Span<const std::uint32_t> variables;
  Span<std::uint32_t> keys;
  int word;

  GK_HD void operator()(Index k) const {
    std::conditional_t<sizeof(T) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t> bits = 0;
    const T time = breakpoints[variables[k]];
    memcpy(&bits, &time, sizeof(T));
    keys[k] = static_cast<std::uint32_t>(std::uint64_t{bits} >> (32 * word));
  }
};

template <class T>
struct Chunks {
  Path<T> path;
  Span<const Column<T>> columns;
  Span<const std::uint32_t> order;
  Index length, count;
  double* states;

  GK_HD State state(Index chunk) const { return {states + chunk, count, columns.size()}; }
  GK_HD Index end(Index chunk) const { return detail::smaller((chunk + 1) * length, order.size()); }
};

/// Gives each chunk the change of state over the one before it, and chunk 0 the first state. An item is one
/// column of one chunk, with d.d as a last column.
template <class T>
struct SumChunks {
  Chunks<T> chunks;
  double* first_state;

  GK_HD void operator()(Index item) const {
    const Index columns = chunks.columns.size();
    const Index chunk = item / (columns + 1);
    const Index a = item % (columns + 1);
    const State first{first_state, 1, columns};
    const State state = chunks.state(chunk);
    double moving = 0;
    double stopped = 0;
    for (Index k = detail::larger<Index>(chunk - 1, 0) * chunks.length; k < chunk * chunks.length; ++k) {
      const Index i = chunks.order[k];
      const double g = chunks.path.g[i];
      const double entry = a < columns ? chunks.columns[a][i] : -g;
      moving += entry * g;
      stopped += entry * chunks.path.whole_move(i);
    }
    if (a < columns) {
      state.moving(a) = chunk == 0 ? first.moving(a) : moving;
      state.stopped(a) = chunk == 0 ? first.stopped(a) : stopped;
    } else {
      state.speed_squared() = chunk == 0 ? first.speed_squared() : moving;
    }
  }
};

/// One round of a prefix sum along each row.
struct AddEarlier {
  const double* from;
  double* to;
  Index row_length, distance;

  GK_HD void operator()(Index k) const {
    to[k] = from[k] + (k % row_length >= distance ? from[k - distance] : 0);
  }
};

struct Stop {
  Index chunk;
  double time;
  /// 0 or 1.
  Index found;
};

struct Earlier {
  GK_HD Stop operator()(const Stop& a, const Stop& b) const { return b.chunk < a.chunk ? b : a; }
};

/// Leaves the chunk's state as it is where the walk stops.
template <class T>
struct WalkChunk {
  Chunks<T> chunks;
  double theta;
  const double* middle;
  double horizon, least_speed_squared;

  GK_HD Stop operator()(Index chunk) const {
    const State state = chunks.state(chunk);
    const Path<T>& path = chunks.path;
    for (Index k = chunk * chunks.length; k < chunks.end(chunk); ++k) {
      const Index i = chunks.order[k];
      const double g = path.g[i];
      const double move = path.whole_move(i);
      for (Index a = 0; a < state.columns; ++a) {
        const double entry = chunks.columns[a][i];
        state.moving(a) += entry * g;
        state.stopped(a) += entry * move;
      }
      state.speed_squared() -= g * g;

      const bool last = k + 1 == chunks.order.size();
      const double time = path.breakpoints[i];
      const double next = last ? horizon : path.breakpoints[chunks.order[k + 1]];
      if (!last && next == time) continue;
      if (state.speed_squared() <= least_speed_squared) return {chunk, time, 0};
      const double best = state.best_time(theta, middle);
      if (best < next) return {chunk, detail::larger(best, time), 1};
    }
    return {chunks.count, horizon, 0};
  }
};

struct CopyState {
  State from;
  double* to;

  GK_HD void operator()(Index k) const { to[k] = from[k]; }
};

}  // namespace

double Hessian::best_time(const Piece& piece) const {
  std::vector<double> state = flatten(piece);
  return State{state.data(), 1, std::ssize(piece.moving)}.best_time(theta, middle.data());
}

template <class T>
CauchySearch<T>::CauchySearch(Totals& totals, Selection& selection, Index variables, int most_columns)
    : totals_(totals),
      selection_(selection),
      most_chunks_(std::clamp(variables / (2 * State::size(most_columns) * Index{sizeof(double)}),
                              fewest_chunks, most_chunks)),
      states_(totals.device(), most_chunks_ * State::size(most_columns)),
      spare_states_(totals.device(), states_.size()),
      one_state_(totals.device(), State::size(most_columns)),
      middle_(totals.device(), Index{most_columns} * most_columns) {}

template <class T>
PathSums CauchySearch<T>::start(const Path<T>& path) {
  return totals_.reduce(path.x.size(), PathSums{}, AddPathSums{}, MeasurePath<T, true>{path, 0});
}

template <class T>
PathSums CauchySearch<T>::measure(const Path<T>& path, double time) {
  return totals_.reduce(path.x.size(), PathSums{}, AddPathSums{}, MeasurePath<T, false>{path, time});
}

template <class T>
Span<const std::uint32_t> CauchySearch<T>::sorted_breakpoints(const Path<T>& path, double after, double until,
                                                              Span<T> work) {
  const Device& device = totals_.device();
  const Span<std::uint32_t> order = selection_.where(StopsBetween<T>{path.breakpoints, after, until});
  const Span<std::uint32_t> keys(reinterpret_cast<std::uint32_t*>(work.data()), order.size(), work.space());
  constexpr int words = sizeof(T) / sizeof(std::uint32_t);
  for (int word = 0; word < words && order.size() > 1; ++word) {
    for_each(device, order.size(), TakeKeys<T>{path.breakpoints, order, keys, word});
    sort_pairs(device, keys, order);
  }
  return order;
}

template <class T>
WalkEnd CauchySearch<T>::walk(const Path<T>& path, Span<const Column<T>> columns, const Hessian& hessian,
                              const Piece& first, double horizon, Span<T> work) {
  const Device& device = totals_.device();
  const Index state_size = State::size(columns.size());
  const Span<double> one_state = one_state_.span().first(state_size);
  upload(device, flatten(first), one_state);
  upload(device, hessian.middle, middle_.span().first(std::ssize(hessian.middle)));

  const Span<const std::uint32_t> order = sorted_breakpoints(path, first.time, horizon, work);
  const Index length = std::max(shortest_chunk, detail::ceil_div(order.size(), most_chunks_));
  Chunks<T> chunks{path, columns, order, length, detail::ceil_div(order.size(), length), states_.data()};
  for_each(device, chunks.count * (columns.size() + 1), SumChunks<T>{chunks, one_state.data()},
           LaunchOptions{.grain = 256});
  double* spare = spare_states_.data();
  for (Index distance = 1; distance < chunks.count; distance *= 2) {
    for_each(device, chunks.count * state_size, AddEarlier{chunks.states, spare, chunks.count, distance});
    std::swap(chunks.states, spare);
  }
  const Stop stop = totals_.reduce(chunks.count, Stop{chunks.count, horizon, 0}, Earlier{},
                                   WalkChunk<T>{chunks, hessian.theta, middle_.data(), horizon,
                                                least_trusted_share * first.speed_squared});
  if (stop.found == 0) return {false, {.time = stop.time}};

  for_each(device, state_size, CopyState{chunks.state(stop.chunk), one_state.data()});
  const std::vector<double> state = download(device, one_state);
  const auto stopped = state.begin() + columns.size();
  return {true, {stop.time, state.back(), {state.begin(), stopped}, {stopped, state.end() - 1}}};
}

template class CauchySearch<float>;
template class CauchySearch<double>;

}  // namespace gridkeel::solvers
