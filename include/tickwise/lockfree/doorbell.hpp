#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "tickwise/lockfree/spsc_ring.hpp"

namespace tickwise::lockfree {

/// Lets one thread wait for a condition that others bring about. It spins, then yields, then
/// sleeps, so a short wait is fast and a machine with too few cores still makes progress.
class alignas(kCacheSeparation) Doorbell {
 public:
  /// Call this after making the condition true.
  void ring() {
    // Pairs with the exchange in wait_until(). Both write, so one sees the other: either the
    // waiter sees the condition, or this thread sees that it sleeps.
    if (asleep_.exchange(0, std::memory_order_acq_rel) != 0) {
      asleep_.notify_one();
    }
  }

  /// Returns once `ready()` has returned true, and does not call it again.
  template <std::predicate Condition>
  void wait_until(Condition ready) {
    for (int spin = 0; spin < kSpins; ++spin) {
      if (ready()) {
        return;
      }
      relax();
    }
    const auto bedtime = std::chrono::steady_clock::now() + kPatience;
    while (!ready()) {
      if (std::chrono::steady_clock::now() < bedtime) {
        std::this_thread::yield();
        continue;
      }
      asleep_.exchange(1, std::memory_order_acq_rel);  // pairs with the exchange in ring()
      if (ready()) {
        return;
      }
      asleep_.wait(1);
    }
  }

 private:
  static constexpr int kSpins = 200;
  static constexpr std::chrono::microseconds kPatience{500};

  static void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }

  std::atomic<int> asleep_ = 0;
};

}  // namespace tickwise::lockfree
