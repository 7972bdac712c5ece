#pragma once

#include <functional>

#include "gridkeel/core/types.hpp"

namespace gridkeel::detail {

/// OMP_NUM_THREADS where that is set, as clusters expect; else the cores that this process may run on.
int default_thread_count();

/// Calls task(i) for every i in [0, count), on the calling thread and up to `threads - 1` others, and
/// rethrows an exception from any of them. Any thread may call it, also from within a task.
void run_in_parallel(Index count, int threads, const std::function<void(Index)>& task);

}  // namespace gridkeel::detail
