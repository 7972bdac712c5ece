#pragma once

// The row mechanism on a GPU. A team of threads copies its row into shared memory, all of it in flight at
// once, and makes every pass from there, so the row is read once. A team is part of a warp, a block, or on
// Hopper a cluster of up to 8 blocks, which holds 1.7 MB. Each thread reads only the runs that it copied, so
// the threads meet only to combine their totals.

#include <cuda_pipeline_primitives.h>

#include "cuda/rows/team_totals.cuh"
#include "rows/row.hpp"

namespace gridkeel::ml {

/// The threads take the runs in turns: first the whole ones, then those that overhang the row's ends.
template <class T, int Inputs>
class GpuTeam {
  static constexpr int count = Wide<T>::count;

 public:
  using Total = float;

  __device__ GpuTeam(const RowLines<T, Inputs>& row, const TeamPlan& plan)
      : row_(row),
        plan_(plan),
        member_(static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) & (plan.members - 1))),
        first_whole_(static_cast<int>(row.start) & (count - 1)),
        totals_(plan, member_) {
    const auto rest = static_cast<std::uint64_t>(detail::larger<Index>(row.length - first_whole_, 0));
    whole_runs_ = static_cast<int>(rest / count);
    runs_ = whole_runs_ + (first_whole_ != 0 && row.length > 0 ? 1 : 0) + (rest % count != 0 ? 1 : 0);
    if (plan.held_runs > 0) begin_loading();
    totals_.await_blocks();
    __pipeline_wait_prior(0);
  }

  __device__ bool leads() const { return member_ == 0; }

  template <class Body>
  __device__ void for_each_run(bool is_plain, const Body& body) const {
    for_each_slot(is_plain && plan_.held_runs > 0, [&](const Place<count>& at, const Wide<T>* slot) {
      Wide<T> runs[Inputs];
#pragma unroll
      for (int i = 0; i < Inputs; ++i) {
        runs[i] = at.is_plain || plan_.held_runs > 0
                      ? Wide<T>::load(reinterpret_cast<const T*>(slot + i * blockDim.x))
                      : stream(row_.lines[i], at);
      }
      body(at, runs);
    });
  }

  template <class Fold, int Count>
  __device__ Floats<Count> combine(const float (&totals)[Count]) {
    return totals_.combined<Fold>(totals);
  }

 private:
  /// Slots are [run][input][thread].
  template <class Body>
  __device__ void for_each_slot(bool is_plain, const Body& body) const {
    const int step = Inputs * static_cast<int>(blockDim.x), plain_runs = is_plain ? whole_runs_ : 0;
    Wide<T>* slot = &detail::block_shared<Wide<T>>() + plan_.first_slot + threadIdx.x;
    int run = member_;
#pragma unroll 1
    for (; run < plain_runs; run += plan_.members, slot += step)
      body(Place<count>{first_whole_ + run * count, row_.length, true, true}, slot);
#pragma unroll 1
    for (; run < runs_; run += plan_.members, slot += step) {
      const int position = run < whole_runs_ ? run : run + 1 == runs_ && first_whole_ != 0 ? -1 : whole_runs_;
      body(Place<count>{first_whole_ + Index{position} * count, row_.length, run < whole_runs_}, slot);
    }
  }

  __device__ void begin_loading() const {
    bool is_plain = true;
#pragma unroll
    for (const Line<T, count>& line : row_.lines) is_plain = is_plain && line.is_plain();
    for_each_slot(is_plain, [&](const Place<count>& at, Wide<T>* slot) {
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

  /// A run of a row that is too long to hold. A later one sets out for the cache meanwhile.
  __device__ Wide<T> stream(const Line<T, count>& line, const Place<count>& at) const {
    constexpr int turns_ahead = 4;
    const Index later = at.column + turns_ahead * count * plan_.members;
    if (later < at.length) prefetch(line.first() + later);
    return line.fetch(at);
  }

  const RowLines<T, Inputs>& row_;
  const TeamPlan& plan_;
  int member_;
  /// The first whole run's column.
  int first_whole_;
  int whole_runs_, runs_;
  TeamTotals totals_;
};

template <class T, int Inputs, class Formula>
__global__ void __launch_bounds__(most_team_threads)
    run_teams(const __grid_constant__ RowJob<Inputs, Formula> job, const __grid_constant__ TeamPlan plan) {
  const Index index = (Index{blockIdx.x} * blockDim.x + threadIdx.x) >> plan.member_bits;
  if (index >= job.rows) return;
  const RowLines<T, Inputs> lines(job.inputs, index, job.length);
  GpuTeam<T, Inputs> team(lines, plan);
  job.formula(Row<T, Inputs, GpuTeam<T, Inputs>>(lines, team));
}

template <class T, int Inputs, class Formula>
void run_in_teams(const Device& device, const RowJob<Inputs, Formula>& job) {
  constexpr int count = Wide<T>::count;
  const Index overhang = job.inputs[0].are_aligned() ? 0 : count - 1;
  const TeamPlan plan(device, detail::ceil_div(job.length + overhang, count), Inputs);
  plan.launch(device, reinterpret_cast<const void*>(run_teams<T, Inputs, Formula>), &job, job.rows);
}

}  // namespace gridkeel::ml
