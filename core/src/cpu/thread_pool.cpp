// The caller works too, and waits only for tasks that others have begun. OpenMP's closing barrier waits for
// every thread to be scheduled, which makes a loop of short kernels several times slower once one core is
// busy.

#include "cpu/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace gridkeel::detail {
namespace {

struct Job {
  Index count;
  const std::function<void(Index)>& task;
  int helpers_wanted;
  std::atomic<Index> next = 0;
  std::atomic<int> helpers_at_work = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;

  void work() {
    try {
      for (Index i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
};

/// Waking a thread takes longer than many kernels do, so a thread looks for a moment before it sleeps.
template <class Ready>
void spin_briefly(const Ready& ready) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!ready() && std::chrono::steady_clock::now() < until) {
  }
}

class ThreadPool {
 public:
  static ThreadPool& instance() {
    static auto* const pool = new ThreadPool;  // Never destroyed: its threads live until the process ends.
    return *pool;
  }

  void run(Job& job) {
    offer(job);
    job.work();
    {
      const std::lock_guard lock(mutex_);
      withdraw(job);
    }
    const auto finished = [&] { return job.helpers_at_work == 0; };
    spin_briefly(finished);
    std::unique_lock lock(mutex_);
    helper_done_.wait(lock, finished);
  }

 private:
  void offer(Job& job) {
    const int helpers = job.helpers_wanted;
    {
      const std::lock_guard lock(mutex_);
      try {
        for (; workers_ < helpers; ++workers_) std::thread([this] { serve(); }).detach();
      } catch (const std::system_error&) {
        job.helpers_wanted =
            std::max(workers_, 1);  // The system allows no more threads; fewer give the same result.
      }
      jobs_.push_back(&job);
      has_jobs_ = true;
    }
    for (int i = 0; i < helpers; ++i) job_offered_.notify_one();
  }

  void withdraw(Job& job) {
    std::erase(jobs_, &job);
    has_jobs_ = !jobs_.empty();
  }

  [[noreturn]] void serve() {
    const auto offered = [this] { return has_jobs_.load(); };
    while (true) {
      spin_briefly(offered);
      std::unique_lock lock(mutex_);
      job_offered_.wait(lock, offered);
      Job& job = *jobs_.front();
      ++job.helpers_at_work;
      if (--job.helpers_wanted == 0) withdraw(job);
      lock.unlock();
      job.work();
      lock.lock();
      withdraw(job);
      if (--job.helpers_at_work == 0) helper_done_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable job_offered_, helper_done_;
  std::vector<Job*> jobs_;
  std::atomic<bool> has_jobs_ = false;
  int workers_ = 0;
};

}  // namespace

int default_thread_count() {
  constexpr long most_threads = 4096;
  if (const char* setting = std::getenv("OMP_NUM_THREADS")) {
    if (const long threads = std::strtol(setting, nullptr, 10); threads > 0)
      return static_cast<int>(std::min(threads, most_threads));
  }
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

void run_in_parallel(Index count, int threads, const std::function<void(Index)>& task) {
  Job job{count, task, static_cast<int>(std::min<Index>(threads, count) - 1)};
  if (job.helpers_wanted > 0) {
    ThreadPool::instance().run(job);
  } else {
    job.work();
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace gridkeel::detail
