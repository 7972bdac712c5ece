#pragma once

// One evaluation is two launches. In `evaluate` each team sums a part of the terms for one group of slopes,
// or fills a part of the file's own gradient. In `finish` each team adds up one row of the partial sums.

#include "arguments.hpp"
#include "team.hpp"

namespace gridkeel_prelude::detail {

template <class Body>
void for_each_in_part(const Split& split, Index part, const Body& body) {
  const Index begin = part * split.per_part;
  const Index end = split.count - begin < split.per_part ? split.count : begin + split.per_part;
  for (Index i = begin + team_member(); i < end; i += team_size) body(i);
}

template <class T>
Point<T> point_of(const Call& call, Index first_slope) {
  return Point<T>({static_cast<const Real*>(call.x), 1, first_slope, &call.outcome->misreads});
}

template <class File>
struct Kernels {
  /// The value, and any slopes.
  static constexpr int sums_per_pass = File::has_gradient ? 1 : 1 + dual_width;

  static void describe(const Call& call, Index /*team*/) {
    if (team_member() != 0) return;
    call.outcome->has_gradient = File::has_gradient ? 1 : 0;
    call.outcome->terms = File::count_terms(unknowns, Data(call));
  }

  static void evaluate(const Call& call, Index team) {
    const Index summing_teams = call.terms.parts * call.passes;
    if (team < summing_teams) {
      sum_terms(call, team / call.passes, team % call.passes);
    } else if constexpr (File::has_gradient) {
      const Point<Real> x = point_of<Real>(call, 0);
      const Data data(call);
      for_each_in_part(call.unknowns, team - summing_teams,
                       [&](Index j) { static_cast<Real*>(call.gradient)[j] = File::slope(j, x, data); });
    }
  }

  static void finish(const Call& call, Index row) {
    double sum[1] = {};
    for (Index part = team_member(); part < call.terms.parts; part += team_size) {
      sum[0] += call.partial_sums[row * call.terms.parts + part];
    }
    sum_over_team(sum);
    if (team_member() != 0) return;
    if (row == 0) call.outcome->value = sum[0];
    const Index slope = row % sums_per_pass - 1;
    const Index j = row / sums_per_pass * dual_width + slope;
    if (slope >= 0 && j < unknowns) static_cast<Real*>(call.gradient)[j] = static_cast<Real>(sum[0]);
  }

 private:
  static void sum_terms(const Call& call, Index part, Index pass) {
    const Data data(call);
    double sums[sums_per_pass] = {};
    for_each_in_part(call.terms, part, [&](Index i) {
      if constexpr (File::has_gradient) {
        sums[0] += File::value(i, point_of<Real>(call, 0), data);
      } else {
        const Dual term =
            File::value(i, point_of<Dual>(call, unknowns > dual_width ? pass * dual_width : 0), data);
        sums[0] += value_of(term);
        for (int k = 0; k < dual_width; ++k) sums[1 + k] += slope_of(term, k);
      }
    });
    sum_over_team(sums);
    if (team_member() != 0) return;
    for (int k = 0; k < sums_per_pass; ++k) {
      call.partial_sums[(pass * sums_per_pass + k) * call.terms.parts + part] = sums[k];
    }
  }
};

}  // namespace gridkeel_prelude::detail
