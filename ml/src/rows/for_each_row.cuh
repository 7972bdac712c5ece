#pragma once

#include "gridkeel/core/detail/execution.hpp"
#include "rows/row.hpp"
#ifdef __CUDACC__
#include "cuda/rows/team.cuh"
#endif

namespace gridkeel::ml {

/// On a CPU one thread takes a row, and its cache holds it between passes.
template <class T, int Inputs>
struct LoneThread {
  using Total = double;
  const RowLines<T, Inputs>& row;

  GK_HD static bool leads() { return true; }

  template <class Body>
  GK_HD void for_each_run(bool /*is_plain*/, const Body& body) const {
    for (Index column = row.start; column < row.length; column += Wide<T>::count) {
      const Place<Wide<T>::count> at{column, row.length};
      Wide<T> runs[Inputs];
      for (int i = 0; i < Inputs; ++i) runs[i] = row.lines[i].fetch(at);
      body(at, runs);
    }
  }

  template <class Fold, int Count>
  GK_HD static Floats<Count> combine(const Total (&totals)[Count]) {
    Floats<Count> rounded;
    for (int i = 0; i < Count; ++i) rounded[i] = static_cast<float>(totals[i]);
    return rounded;
  }
};

/// Enqueues formula(row) for each row, even if they are empty. The inputs' elements are T.
template <class T, class Formula, class... More>
void for_each_row(const Device& device, Index rows, Index length, const Formula& formula, const Rows& input,
                  const More&... more) {
  if (rows == 0) return;
  constexpr int inputs = 1 + sizeof...(More);
  const RowJob<inputs, Formula> job{rows, length, {input, more...}, formula};
#ifdef __CUDACC__
  if (device.backend() == Backend::cuda) return run_in_teams<T>(device, job);
#endif
  detail::for_each_range(device, rows, detail::ceil_div(8192, length + 1), [&](Index begin, Index end) {
    for (Index index = begin; index < end; ++index) {
      const RowLines<T, inputs> lines(job.inputs, index, length);
      LoneThread<T, inputs> team{lines};
      job.formula(Row<T, inputs, LoneThread<T, inputs>>(lines, team));
    }
  });
}

}  // namespace gridkeel::ml
