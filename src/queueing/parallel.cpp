#include "queueing/parallel.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <vector>

#include "core/require.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::queueing {
namespace {

constexpr std::chrono::milliseconds kInterval{20};

}  // namespace

Poll throttled(Poll poll) {
  using Clock = std::chrono::steady_clock;
  return [poll = std::move(poll), due = Clock::now() + kInterval] mutable {
    if (Clock::now() >= due) {
      poll();
      due = Clock::now() + kInterval;
    }
  };
}

void run_in_parallel(std::size_t count, std::optional<int> threads,
                     const std::function<void(std::size_t, const Poll&)>& task, const Poll& poll) {
  require_between(threads.value_or(1), 1, kMaxThreads, "threads");
  const std::size_t workers =
      std::min<std::size_t>(count, threads ? static_cast<unsigned>(*threads) : available_cores());
  if (workers <= 1) {
    const Poll now_and_then = throttled(poll);
    for (std::size_t index = 0; index < count; ++index) {
      task(index, now_and_then);
      now_and_then();
    }
    return;
  }

  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> end = count;  // tasks from here on are given up
  std::mutex mutex;
  std::exception_ptr error;
  const auto fail = [&](std::size_t index) {
    const std::scoped_lock lock(mutex);
    if (index < end) {
      end = index;
      error = std::current_exception();
    }
  };
  const auto work = [&] {
    for (std::size_t index = next++; index < end; index = next++) {
      try {
        task(index, [&] {
          if (index >= end) {
            throw Error("given up");
          }
        });
      } catch (...) {
        fail(index);
      }
    }
  };
  std::vector<std::future<void>> running;
  try {
    while (running.size() < workers) {
      running.push_back(std::async(std::launch::async, work));
    }
    for (const std::future<void>& worker : running) {
      while (worker.wait_for(kInterval) == std::future_status::timeout) {
        poll();
      }
    }
  } catch (...) {
    fail(0);
  }
  running.clear();
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace tickwise::queueing
