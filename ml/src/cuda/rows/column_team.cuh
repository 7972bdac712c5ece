#pragma once

// The row mechanism for a formula that also has sums down the columns, such as a parameter's gradient. A team
// takes many rows, loading each while it works on the one before. A thread keeps to its columns, and has
// their sums in registers.

#include <cuda_pipeline_primitives.h>

#include "cuda/rows/team_totals.cuh"
#include "elementwise/partials.hpp"
#include "rows/row.hpp"

namespace gridkeel::ml {

/// Its rows are aligned whole runs, and every source and output is plain.
template <class T, int Inputs, int Sums>
class ColumnTeam {
  static constexpr int count = Wide<T>::count;

 public:
  using Total = float;

  __device__ ColumnTeam(const TeamPlan& plan, Index length)
      : plan_(plan),
        length_(static_cast<int>(length)),
        member_(static_cast<int>(threadIdx.x) & (plan.members - 1)),
        totals_(plan, member_) {}

  /// Begins to load a row, or nothing, and waits for the one before, which the next passes go over.
  __device__ void advance(const Rows* inputs, Index row, bool exists) {
#pragma unroll
    for (int run = 0; run < column_team_runs; ++run) {
      if (!exists || column(run) >= length_) break;
#pragma unroll
      for (int i = 0; i < Inputs; ++i) {
        const T* first = static_cast<const T*>(inputs[i].data) + row * inputs[i].stride;
        __pipeline_memcpy_async(slot(run, i), first + column(run), wide_bytes);
      }
    }
    __pipeline_commit();
    stage_ ^= 1;
    __pipeline_wait_prior(1);
  }

  __device__ bool leads() const { return member_ == 0; }

  /// Where the body gives a formula's results, the last `Sums` of them are added to their columns.
  template <class Body>
  __device__ void for_each_run(bool /*is_plain*/, const Body& body) {
#pragma unroll
    for (int run = 0; run < column_team_runs; ++run) {
      if (column(run) >= length_) break;
      Wide<T> runs[Inputs];
#pragma unroll
      for (int i = 0; i < Inputs; ++i) runs[i] = Wide<T>::load(slot(run, i));
      const Place<count> at{column(run), length_, true, true};
      if constexpr (std::is_void_v<decltype(body(at, runs))>) {
        body(at, runs);
      } else {
        const auto results = body(at, runs);
        constexpr int first = sizeof results / sizeof results.of[0] - Sums;
#pragma unroll
        for (int i = 0; i < Sums * count; ++i)
          sums_[run][i / count][i % count] += results.of[first + i / count][i % count];
      }
    }
  }

  template <class Fold, int Count>
  __device__ Floats<Count> combine(const float (&totals)[Count]) {
    return totals_.combined<Fold>(totals);
  }

  /// To a line of each matrix that is present.
  __device__ void leave_sums(float* const* matrices, Index line) const {
#pragma unroll
    for (int i = 0; i < column_team_runs * Sums; ++i) {
      const int run = i / Sums, sum = i % Sums;
      if (column(run) < length_ && matrices[sum] != nullptr)
        Wide<float, count>::round(sums_[run][sum].values).store(matrices[sum] + line * length_ + column(run));
    }
  }

 private:
  __device__ int column(int run) const { return (member_ + run * plan_.members) * count; }

  /// Slots are [warp][stage][run][input][lane], so that a thread's lie at constant distances.
  __device__ T* slot(int run, int input) const {
    constexpr int stage_slots = column_team_runs * Inputs;
    const unsigned set = threadIdx.x / warp_threads * 2 + stage_;
    Wide<T>* own =
        &detail::block_shared<Wide<T>>() + plan_.first_slot + set * stage_slots * warp_threads + lane_index();
    return reinterpret_cast<T*>(own + (run * Inputs + input) * warp_threads);
  }

  const TeamPlan& plan_;
  int length_, member_;
  unsigned stage_ = 0;
  TeamTotals totals_;
  Floats<count> sums_[column_team_runs][Sums] = {};
};

template <int Inputs, int Sums, class Formula>
struct ColumnJob : RowJob<Inputs, Formula> {
  Index teams;
  /// [team, column].
  float* sums[Sums];
};

template <class T, int Inputs, int Sums, class Formula>
__global__ void __launch_bounds__(most_column_team_threads)
    run_column_teams(const __grid_constant__ ColumnJob<Inputs, Sums, Formula> job,
                     const __grid_constant__ TeamPlan plan) {
  const Index first = (Index{blockIdx.x} * blockDim.x + threadIdx.x) >> plan.member_bits;
  if (first >= job.teams) return;
  ColumnTeam<T, Inputs, Sums> team(plan, job.length);
  team.advance(job.inputs, first, true);
  for (Index index = first; index < job.rows; index += job.teams) {
    team.advance(job.inputs, index + job.teams, index + job.teams < job.rows);
    job.formula(Row<T, Inputs, decltype(team)>(RowLines<T, Inputs>(job.inputs, index, job.length, 0), team));
  }
  team.leave_sums(job.sums, first);
}

/// Each of the `sums` that is present, which have a row's shape, gets the sum of its result over the rows.
template <class T, int Inputs, int Sums, class Formula>
void run_in_column_teams(const Device& device, const TeamPlan& plan, const RowJob<Inputs, Formula>& rows,
                         const MaybeTensor (&sums)[Sums]) {
  ColumnJob<Inputs, Sums, Formula> job{rows, plan.column_teams(device, rows.rows), {}};
  PendingFolds pending(device);
  for (int i = 0; i < Sums; ++i) job.sums[i] = pending.add(sums[i], job.teams);
  plan.launch(device, reinterpret_cast<const void*>(run_column_teams<T, Inputs, Sums, Formula>), &job,
              job.teams);
  pending.finish(true, 1);
}

}  // namespace gridkeel::ml
