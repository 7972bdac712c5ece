#pragma once

// The row mechanism on a GPU. A team of threads copies its row into shared memory, all of it in flight at
// once, and makes every pass from there, so the row is read once. A team is part of a warp, a block, or on
// Hopper a cluster of up to 8 blocks, which holds 1.7 MB. Each thread reads only the runs that it copied, so
// the threads meet only to combine their totals.

#include <cuda_pipeline_primitives.h>

#include "cuda/rows/team_plan.hpp"
#include "cuda/sums.cuh"
#include "gridkeel/core/detail/shared_memory.cuh"
#include "rows/row.hpp"

namespace gridkeel::ml {

__device__ inline void meet_cluster() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
#endif
}

/// To the same place in another block of the cluster.
__device__ inline void store_in_block([[maybe_unused]] float* place, [[maybe_unused]] int rank,
                                      [[maybe_unused]] float value) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "{\n.reg .b32 twin;\nmapa.shared::cluster.u32 twin, %0, %1;\nst.shared::cluster.f32 [twin], %2;\n}" ::
          "r"(shared_address(place)),
      "r"(rank), "f"(value)
      : "memory");
#endif
}

template <class T, int Inputs>
class GpuTeam {
  static constexpr int count = Wide<T>::count;

 public:
  using Total = float;

  __device__ GpuTeam(const RowLines<T, Inputs>& row, const TeamPlan& plan)
      : row_(row),
        plan_(plan),
        member_(static_cast<int>(rank() * plan.threads + (threadIdx.x & (plan.threads - 1)))),
        pitch_(plan.threads * plan.blocks * count),
        slots_(&detail::block_shared<Wide<T>>() + threadIdx.x) {
    if (!plan.reloads) begin_loading(first_column());
    // No block may be written to before it has started.
    if (plan.blocks > 1) meet_cluster();
    __pipeline_wait_prior(0);
  }

  __device__ bool leads() const { return member_ == 0; }

  template <class Body>
  __device__ void for_each_run(const Body& body) const {
#pragma unroll 1
    for (Index first = first_column(); first < row_.length; first += Index{plan_.held_runs} * pitch_) {
      if (plan_.reloads) {
        begin_loading(first);
        __pipeline_wait_prior(0);
      }
      for_each_slot(first, [&](const Place<count>& at, const Wide<T>* slot) {
        Wide<T> runs[Inputs];
#pragma unroll
        for (int i = 0; i < Inputs; ++i)
          runs[i] = Wide<T>::load(reinterpret_cast<const T*>(slot + i * blockDim.x));
        body(at, runs);
      });
    }
  }

  template <class Fold, int Count>
  __device__ Floats<Count> combine(const float (&totals)[Count]) {
    static_assert(Count <= most_totals);
    Floats<Count> combined;
#pragma unroll
    for (int i = 0; i < Count; ++i) combined[i] = totals[i];
    combine_lanes<Fold>(combined);
    if (plan_.threads > warp_threads) combine_warps<Fold>(combined);
    return combined;
  }

 private:
  __device__ unsigned rank() const { return blockIdx.x & (plan_.blocks - 1); }
  __device__ Index first_column() const { return row_.start + Index{member_} * count; }

  /// Slots are [run][input][thread].
  template <class Body>
  __device__ void for_each_slot(Index first, const Body& body) const {
    Place<count> at{first, row_.length};
    Wide<T>* slot = slots_;
#pragma unroll 1
    for (int run = 0; run < plan_.held_runs && at.column < at.length;
         ++run, at.column += pitch_, slot += Inputs * blockDim.x)
      body(at, slot);
  }

  __device__ void begin_loading(Index first) const {
    for_each_slot(first, [&](const Place<count>& at, Wide<T>* slot) {
#pragma unroll
      for (const Line<T, count>& line : row_.lines) {
        if (line.moves_at_once(at)) {
          __pipeline_memcpy_async(slot, line.first() + at.column, sizeof *slot);
        } else {
          line.fetch(at).store(reinterpret_cast<T*>(slot));
        }
        slot += blockDim.x;
      }
    });
    __pipeline_commit();
  }

  template <class Fold, int Count>
  __device__ void combine_lanes(Floats<Count>& values) const {
    const int lanes = detail::smaller(plan_.threads, warp_threads);
    const unsigned mask = whole_warp >> (warp_threads - lanes) << (lane_index() & -lanes);
    __syncwarp(mask);
#pragma unroll
    for (int distance = warp_threads / 2; distance > 0; distance /= 2) {
      if (distance >= lanes) continue;
#pragma unroll
      for (int i = 0; i < Count; ++i)
        values[i] = Fold::combine(values[i], __shfl_xor_sync(mask, values[i], distance));
    }
  }

  /// Every warp leaves its totals in every block, then folds them all. Two sets take turns, so that one
  /// barrier is enough.
  template <class Fold, int Count>
  __device__ void combine_warps(Floats<Count>& values) {
    const int warps = plan_.blocks * plan_.threads / warp_threads;
    Wide<T>* slots_end = &detail::block_shared<Wide<T>>() + plan_.held_runs * Inputs * blockDim.x;
    float* totals = reinterpret_cast<float*>(slots_end) + turn_ * plan_.warp_totals();
    turn_ ^= 1;
    if (lane_index() < plan_.blocks) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        float& own = totals[i * warps + member_ / warp_threads];
        plan_.blocks > 1 ? store_in_block(&own, lane_index(), values[i]) : void(own = values[i]);
      }
    }
    plan_.blocks > 1 ? meet_cluster() : __syncthreads();
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = Fold::neutral;
#pragma unroll 1
    for (int warp = lane_index(); warp < warps; warp += warp_threads) {
#pragma unroll
      for (int i = 0; i < Count; ++i) values[i] = Fold::combine(values[i], totals[i * warps + warp]);
    }
    combine_lanes<Fold>(values);
  }

  const RowLines<T, Inputs>& row_;
  const TeamPlan& plan_;
  int member_;
  /// From one of a thread's runs to the next, in columns.
  int pitch_;
  Wide<T>* slots_;
  int turn_ = 0;
};

template <class T, int Inputs, class Formula>
__global__ void __launch_bounds__(most_team_threads)
    run_teams(const __grid_constant__ RowJob<Inputs, Formula> job, const __grid_constant__ TeamPlan plan) {
  const Index index =
      (Index{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(plan.threads * plan.blocks) - 1);
  if (index >= job.rows) return;
  const RowLines<T, Inputs> lines(job.inputs, index, job.length);
  GpuTeam<T, Inputs> team(lines, plan);
  job.formula(Row<T, Inputs, GpuTeam<T, Inputs>>(lines, team));
}

template <class T, int Inputs, class Formula>
void run_in_teams(const Device& device, const RowJob<Inputs, Formula>& job) {
  constexpr int count = Wide<T>::count;
  const Rows& lead = job.inputs[0];
  const bool is_aligned =
      aligned_start<count>(static_cast<const T*>(lead.data)) == 0 && lead.stride % count == 0;
  const TeamPlan plan(device, detail::ceil_div(job.length + (is_aligned ? 0 : count - 1), count), Inputs);
  plan.launch(device, reinterpret_cast<const void*>(run_teams<T, Inputs, Formula>), &job, job.rows, Inputs);
}

}  // namespace gridkeel::ml
