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
    all_ = held_from(row.start + Index{member_} * count);
    if (!plan.reloads) begin_loading(all_);
    // No block may be written to before it has started.
    if (plan.blocks > 1) meet_cluster();
    __pipeline_wait_prior(0);
  }

  __device__ bool leads() const { return member_ == 0; }

  template <class Body>
  __device__ void for_each_run(bool is_plain, const Body& body) const {
#pragma unroll 1
    for (Held held = all_; held.runs > 0; held = held_from(held.first + Index{plan_.held_runs} * pitch_)) {
      if (plan_.reloads) {
        begin_loading(held);
        __pipeline_wait_prior(0);
      }
      for_each_slot(held, is_plain, [&](const Place<count>& at, const Wide<T>* slot) {
        Wide<T> runs[Inputs];
#pragma unroll
        for (int i = 0; i < Inputs; ++i)
          runs[i] = Wide<T>::load(reinterpret_cast<const T*>(slot + i * blockDim.x));
        body(at, runs);
      });
      if (!plan_.reloads) break;
    }
  }

  template <class Fold, int Count>
  __device__ Floats<Count> combine(const float (&totals)[Count]) {
    static_assert(Count <= most_totals);
    Floats<Count> combined;
#pragma unroll
    for (int i = 0; i < Count; ++i) combined[i] = totals[i];
    if (plan_.threads < warp_threads) {
      combine_lanes<Fold>(combined, plan_.threads);
    } else {
      combine_warp<Fold>(combined);
      if (plan_.threads > warp_threads) combine_warps<Fold>(combined);
    }
    return combined;
  }

 private:
  __device__ unsigned rank() const { return blockIdx.x & (plan_.blocks - 1); }

  /// The runs that a thread holds at one time, of which those in [first_whole, end_whole) are whole.
  struct Held {
    Index first;
    int runs, first_whole, end_whole;
  };

  __device__ Held held_from(Index first) const {
    const auto starting_before = [&](Index end) {
      const auto columns = static_cast<int>(
          detail::smaller(detail::larger<Index>(end - first, 0), Index{plan_.held_runs} * pitch_));
      return (columns + pitch_ - 1) >> (__ffs(pitch_) - 1);
    };
    return {first, starting_before(row_.length), first < 0 ? 1 : 0, starting_before(row_.length - count + 1)};
  }

  /// Slots are [run][input][thread].
  template <class Body>
  __device__ void for_each_slot(const Held& held, bool is_plain, const Body& body) const {
    const int step = Inputs * static_cast<int>(blockDim.x);
    const int plain_runs = is_plain ? detail::larger(held.end_whole - held.first_whole, 0) : 0;
    Place<count> at{held.first + held.first_whole * Index{pitch_}, row_.length, true, true};
    Wide<T>* slot = slots_ + held.first_whole * step;
#pragma unroll 1
    for (int run = 0; run < plain_runs; ++run, at.column += pitch_, slot += step) body(at, slot);
#pragma unroll 1
    for (int other = 0; other < held.runs - plain_runs; ++other) {
      const int run = other < held.first_whole ? other : other + plain_runs;
      body(Place<count>{held.first + Index{run} * pitch_, row_.length}, slots_ + run * step);
    }
  }

  __device__ void begin_loading(const Held& held) const {
    bool is_plain = true;
#pragma unroll
    for (const Line<T, count>& line : row_.lines) is_plain = is_plain && line.is_plain();
    for_each_slot(held, is_plain, [&](const Place<count>& at, Wide<T>* slot) {
#pragma unroll
      for (const Line<T, count>& line : row_.lines) {
        if (line.moves_at_once(at)) {
          __pipeline_memcpy_async(slot, line.first() + at.column, sizeof *slot);
        } else {
          *slot = line.fetch(at);
        }
        slot += blockDim.x;
      }
    });
    __pipeline_commit();
  }

  template <class Fold, int Count>
  __device__ static void exchange(Floats<Count>& values, unsigned mask, int distance) {
#pragma unroll
    for (float& value : values.values) value = Fold::combine(value, __shfl_xor_sync(mask, value, distance));
  }

  /// Other teams in the warp may be elsewhere.
  template <class Fold, int Count>
  __device__ static void combine_lanes(Floats<Count>& values, int lanes) {
    const unsigned mask = ((1U << lanes) - 1) << (lane_index() & -lanes);
    __syncwarp(mask);
#pragma unroll 1
    for (int distance = lanes / 2; distance > 0; distance /= 2) exchange<Fold>(values, mask, distance);
  }

  template <class Fold, int Count>
  __device__ static void combine_warp(Floats<Count>& values) {
    __syncwarp();
#pragma unroll
    for (int distance = warp_threads / 2; distance > 0; distance /= 2)
      exchange<Fold>(values, whole_warp, distance);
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
    combine_warp<Fold>(values);
  }

  const RowLines<T, Inputs>& row_;
  const TeamPlan& plan_;
  int member_;
  /// From one of a thread's runs to the next, in columns.
  int pitch_;
  Wide<T>* slots_;
  /// Or the first, if they are loaded again.
  Held all_;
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
