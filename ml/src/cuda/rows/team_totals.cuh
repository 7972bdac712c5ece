#pragma once

// How a team's threads combine their totals. Each warp folds its own and leaves the result in every block of
// the team, then folds what they all left. Two sets of places take turns, so that one meeting is enough.
//
// Blocks send to each other's barriers, since a meeting of the whole cluster would drain their stores and
// empty their caches.

#include "cuda/hopper/instructions.cuh"
#include "cuda/rows/team_plan.hpp"
#include "elementwise/lines.hpp"
#include "gridkeel/core/detail/shared_memory.cuh"

namespace gridkeel::ml {

class TeamTotals {
  static constexpr bool has_clusters = hopper::is_compiled && toolkit_has_sends;

 public:
  __device__ TeamTotals(const TeamPlan& plan, int member) : plan_(plan), member_(member) {
    if constexpr (has_clusters) {
      if (plan.blocks == 1) return;
      if (threadIdx.x < 2) {
        barriers()[threadIdx.x].initialise(1);
        hopper::publish_barriers();
      }
      hopper::announce_to_cluster();
    }
  }

  /// Comes before the first combined(): no block may be written to before it has its barriers.
  __device__ void await_blocks() const {
    if constexpr (has_clusters) {
      if (plan_.blocks > 1) hopper::await_cluster();
    }
  }

  template <class Fold, int Count>
  __device__ Floats<Count> combined(const float (&totals)[Count]) {
    static_assert(Count <= most_totals);
    Floats<Count> values;
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = totals[i];
    combine<Fold>(values);
    return values;
  }

 private:
  template <class Fold, int Count>
  __device__ void combine(Floats<Count>& values) {
    if (plan_.threads < warp_threads) return combine_small_team<Fold>(values);
    __syncwarp();
#pragma unroll
    for (int distance = 1; distance < warp_threads; distance *= 2)
      exchange<Fold>(values, whole_warp, distance);
    if (plan_.warps > 1) combine_warps<Fold>(values);
  }

  __device__ static hopper::Barrier* barriers() { return &detail::block_shared<hopper::Barrier>(); }

  template <class Fold, int Count>
  __device__ static void exchange(Floats<Count>& values, unsigned mask, int distance) {
#pragma unroll
    for (float& value : values.values) value = Fold::combine(value, __shfl_xor_sync(mask, value, distance));
  }

  template <class Fold, int Count>
  __device__ static void combine_lanes(Floats<Count>& values, unsigned mask, int lanes) {
    __syncwarp(mask);
#pragma unroll 1
    for (int distance = 1; distance < lanes; distance *= 2) exchange<Fold>(values, mask, distance);
  }

  /// Other teams in the warp may be elsewhere. If they are all here, a constant mask spares several checks.
  template <class Fold, int Count>
  __device__ void combine_small_team(Floats<Count>& values) const {
    const int lanes = plan_.threads;
    if (__activemask() == whole_warp) return combine_lanes<Fold>(values, whole_warp, lanes);
    combine_lanes<Fold>(values, ((1U << lanes) - 1) << (lane_index() & -lanes), lanes);
  }

  template <class Fold, int Count>
  __device__ void combine_warps(Floats<Count>& values) {
    const int warps = plan_.warps;
    const unsigned set = turn_ % 2 * most_totals * warps;
    float* totals = reinterpret_cast<float*>(barriers() + 2) + set;
    publish(values, totals + static_cast<unsigned>(member_) / warp_threads);
    ++turn_;
    int warp = lane_index() & (warps - 1);
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = totals[i * warps + warp];
#pragma unroll 1
    while ((warp += warp_threads) < warps) {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] = Fold::combine(values[i], totals[i * warps + warp]);
    }
    combine_lanes<Fold>(values, whole_warp, detail::smaller(warps, int{warp_threads}));
  }

  /// Returns when every warp's values are in this block.
  template <int Count>
  __device__ void publish(const Floats<Count>& values, float* own) const {
    if constexpr (has_clusters) {
      if (plan_.blocks > 1) {
        hopper::Barrier& done = barriers()[turn_ % 2];
        if (threadIdx.x == 0) done.arrive_expecting(Count * plan_.warps * int{sizeof(float)});
        if (lane_index() < plan_.blocks) {
#pragma unroll
          for (int i = 0; i < Count; ++i, own += plan_.warps)
            hopper::send_to_block(lane_index(), own, values[i], done);
        }
        return done.wait(static_cast<int>(turn_ / 2 % 2));
      }
    }
    if (lane_index() == 0) {
#pragma unroll
      for (int i = 0; i < Count; ++i, own += plan_.warps) *own = values[i];
    }
    __syncthreads();
  }

  const TeamPlan& plan_;
  int member_;
  unsigned turn_ = 0;
};

}  // namespace gridkeel::ml
