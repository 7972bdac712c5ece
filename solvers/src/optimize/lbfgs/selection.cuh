#pragma once

#include "gridkeel/core/launch.cuh"
#include "gridkeel/core/sort.hpp"
#include "optimize/lbfgs/selection.hpp"

namespace gridkeel::solvers {

/// Counts a thread's chosen variables into its offset, or lists them from there.
template <class Predicate, bool List>
struct VisitChosen {
  Predicate predicate;
  Span<Index> offsets;
  Span<std::uint32_t> chosen;

  GK_HD void operator()(Index thread) const {
    if (List && offsets[thread] == offsets[thread + 1]) return;
    const Index first =
        thread / Selection::lanes * Selection::lanes * Selection::depth + thread % Selection::lanes;
    const Index end = detail::smaller(first + Selection::lanes * Selection::depth, chosen.size());
    Index count = 0;
    for (Index i = first; i < end; i += Selection::lanes) {
      const bool holds = predicate(i);
      if (List && holds) chosen[offsets[thread] + count] = static_cast<std::uint32_t>(i);
      count += holds ? 1 : 0;
    }
    if (!List) offsets[thread] = count;
  }
};

template <class Predicate>
Span<std::uint32_t> Selection::where(const Predicate& predicate) {
  constexpr LaunchOptions launch{.grain = 256};
  const Index threads = offsets_.size() - 1;
  for_each(device_, threads + 1, VisitChosen<Predicate, false>{predicate, offsets_, chosen_}, launch);
  exclusive_scan(device_, offsets_, offsets_);
  const Index count = download(device_, offsets_.span().subspan(threads, 1)).front();
  if (count > 0)
    for_each(device_, threads, VisitChosen<Predicate, true>{predicate, offsets_, chosen_}, launch);
  return chosen_.span().first(count);
}

}  // namespace gridkeel::solvers
