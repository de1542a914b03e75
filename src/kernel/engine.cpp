#include "kernel/engine.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <tuple>
#include <vector>

#include "core/formatted.hpp"
#include "kernel/located.hpp"
#include "kernel/scoped_flag.hpp"
#include "kernel/thread_transport.hpp"

namespace tickwise::detail {
namespace {

/// Events a partition and window at which threads start to pay. They stop at half of it.
constexpr std::uint64_t kBusyWindow = 150;

bool is_over(const Vote& agreed, Ticks until) {
  return agreed.pause || agreed.next >= std::min(agreed.limit, until);
}

Vote vote_of(Partition& partition) {
  return {.next = std::min(partition.next_time(), partition.earliest_sent()),
          .limit = partition.stop_time(),
          .events = partition.event_count()};
}

}  // namespace

/// Tells when the other way of running, in turns or in parallel, would be faster. It reads only
/// agreed votes, so every thread's copy decides alike.
class Engine::Workload {
 public:
  Workload(const Engine& engine, const Vote& start)
      : enabled_(engine.adaptive_ && engine.partitions_.size() > 1),
        parallel_(engine.parallel_),
        busy_(kWindows * kBusyWindow * engine.partitions_.size()),
        events_before_(start.events) {}

  /// Call this after each window.
  bool favours_switching(const Vote& agreed) {
    const std::uint64_t events = agreed.events - events_before_;
    const bool sample_ends = ++windows_ == kWindows;
    if (sample_ends) {
      windows_ = 0;
      events_before_ = agreed.events;
    }
    return enabled_ && (parallel_ ? sample_ends && events < busy_ / 2 : events >= busy_);
  }

 private:
  static constexpr std::uint64_t kWindows = 64;

  bool enabled_;
  bool parallel_;
  std::uint64_t busy_;
  std::uint64_t events_before_;
  std::uint64_t windows_ = 0;
};

Engine::Engine(const Layout& layout, bool adaptive)
    : layout_(layout), adaptive_(adaptive), parallel_(!adaptive && layout.partition_count > 1) {
  for (std::uint32_t number = 0; number < layout.partition_count; ++number) {
    partitions_.emplace_back(layout, number);
  }
  // In order of id, so that factories with side effects see the same on any partition.
  for (const GroupLayout& group : layout.groups) {
    for (std::uint32_t index = 0; index < group.size; ++index) {
      Partition& home = partitions_[layout.place(group, index).partition];
      home.build(group, index);
      if (const auto& failure = home.failure()) {
        fatal_ = &*failure;
        return;
      }
    }
  }
  for (Partition& partition : partitions_) {
    hand_over(partition);
  }
}

/// Running out of memory may lose an event, so it ends the simulation.
template <class Work>
auto Engine::guarded(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    partitions_.front().fail(kHost);
    fatal_ = earliest_failure();
    throw;
  }
}

StopReason Engine::run(const RunOptions& options) {
  return guarded([&] { return run_legs(options); });
}

StopReason Engine::run_legs(const RunOptions& options) {
  pacer_.start_slice();
  // A caller that makes many short runs can pause too.
  if (pacer_.is_told_to_pause(options.keep_going, [&] { return now(); })) {
    return StopReason::paused;
  }
  for (;;) {
    const Vote agreed = parallel_ ? run_in_parallel(options) : run_in_turns(options);
    end_if_failed();
    if (partitions_.front().take_pause() || agreed.pause) {
      return StopReason::paused;
    }
    if (!is_over(agreed, options.until)) {
      parallel_ = !parallel_;
    } else if (!call_host()) {
      break;
    } else if (options.stop_at_host_call) {
      return StopReason::host_call;
    }
  }
  const Ticks end = options.until == Ticks::never() ? now() : options.until;
  for (Partition& partition : partitions_) {
    partition.wait_until(end);
  }
  return peek() == Ticks::never() ? StopReason::idle : StopReason::limit;
}

bool Engine::step() {
  return guarded([&] {
    call_host();
    Partition& earliest = *std::ranges::min_element(partitions_, {}, &Partition::next_time);
    const bool ran = earliest.run(Ticks::never(), 1) == 1;
    earliest.take_pause();
    hand_over(earliest);
    for (Partition& partition : partitions_) {
      partition.wait_until(ran ? earliest.now() : now());
    }
    if (earliest_failure() != nullptr) {
      run_legs({});  // to the end of the tick, and throws
    }
    call_host();
    return ran;
  });
}

/// Callbacks are left over when one of them has thrown.
Ticks Engine::peek() {
  return partitions_.front().has_host_calls() && !calling_host_ && earliest_failure() == nullptr
             ? now()
             : poll_partitions().next;
}

Ticks Engine::now() const {
  return std::ranges::max_element(partitions_, {}, &Partition::now)->now();
}

std::uint64_t Engine::event_count() const {
  std::uint64_t count = 0;
  for (const Partition& partition : partitions_) {
    count += partition.event_count();
  }
  return count;
}

const Failure* Engine::earliest_failure() const {
  const Failure* first = nullptr;
  for (const Partition& partition : partitions_) {
    const auto& failure = partition.failure();
    if (failure && (first == nullptr || std::tie(failure->time, failure->entity) <
                                            std::tie(first->time, first->entity))) {
      first = &*failure;
    }
  }
  return first;
}

/// A failure is final when every partition has finished its tick.
void Engine::end_if_failed() {
  const Failure* const first = earliest_failure();
  const auto is_kernels = [](const Partition& partition) {
    return partition.stop_time() == Ticks{};
  };
  if (first != nullptr && (std::ranges::any_of(partitions_, is_kernels) || peek() > first->time)) {
    fatal_ = first;
    rethrow_failure();
  }
}

void Engine::rethrow_failure() const {
  if (fatal_ == nullptr) {
    return;
  }
  const std::string place =
      fatal_->entity == kHost ? ""
                              : formatted(R"(entity "{}" at {}: )", layout_.name_of(fatal_->entity),
                                          to_string(layout_.timebase.duration(fatal_->time)));
  rethrow_located(fatal_->cause, place);
}

Ticks Engine::window_end(const Vote& agreed, Ticks until) const {
  return std::min({saturating_add(agreed.next, layout_.lookahead), agreed.limit, until});
}

Vote Engine::poll_partitions() {
  Vote agreed;
  for (Partition& partition : partitions_) {
    agreed.combine(vote_of(partition));
  }
  return agreed;
}

/// Delivers what a partition has sent, when all partitions are on this thread.
void Engine::hand_over(Partition& sender) {
  if (sender.earliest_sent() != Ticks::never()) {
    const std::span<Batch> batches = sender.flip_outboxes();
    for (Partition& receiver : partitions_) {
      receiver.absorb(batches[receiver.number()]);
    }
  }
}

/// Runs the callbacks of a tick that is over, and returns whether there were any.
bool Engine::call_host() {
  Partition& only = partitions_.front();
  if (only.stop_time() == Ticks::never() || only.failure() || only.next_time() < only.stop_time()) {
    return false;
  }
  const ScopedFlag calling(calling_host_);
  only.run_host_calls();
  return true;
}

Vote Engine::run_in_turns(const RunOptions& options) {
  Vote agreed = poll_partitions();
  Workload workload(*this, agreed);
  while (!is_over(agreed, options.until)) {
    const Ticks end = window_end(agreed, options.until);
    bool slice_ended = false;
    for (Partition& partition : partitions_) {
      slice_ended = !pacer_.run(partition, end);
      hand_over(partition);
      if (slice_ended) {
        break;
      }
    }
    agreed = poll_partitions();
    if (slice_ended) {
      pacer_.start_slice();
    }
    agreed.pause =
        pacer_.is_told_to_pause(options.keep_going, [&] { return std::min(agreed.next, now()); });
    if (workload.favours_switching(agreed)) {
      break;
    }
  }
  return agreed;
}

Vote Engine::run_in_parallel(const RunOptions& options) {
  const Vote start = poll_partitions();
  if (is_over(start, options.until)) {
    return start;
  }
  std::exception_ptr interruption;
  const auto keep_going = [&](Ticks reached) {
    try {
      return !options.keep_going || options.keep_going(reached);
    } catch (...) {
      interruption = std::current_exception();
      return false;
    }
  };

  ThreadTransport transport(partitions_.size());
  Vote agreed;
  {
    // If a thread cannot start, the others must not wait for it.
    std::vector<std::jthread> workers;
    std::promise<bool> all_started;
    const std::shared_future<bool> go = all_started.get_future();
    try {
      for (std::size_t number = 1; number < partitions_.size(); ++number) {
        workers.emplace_back([&, go, number] {
          if (go.get()) {
            Pacer pacer;
            run_share(partitions_[number], transport, pacer, start, options.until, {});
          }
        });
      }
    } catch (...) {
      all_started.set_value(false);
      throw;
    }
    all_started.set_value(true);
    agreed = run_share(partitions_.front(), transport, pacer_, start, options.until, keep_going);
  }
  threads_used_ = static_cast<int>(partitions_.size());
  if (interruption) {
    end_if_failed();
    std::rethrow_exception(interruption);
  }
  return agreed;
}

/// One thread's part of a parallel run. A window that outlasts a slice of wall time is simply
/// agreed on again, which gives every partition a regular chance to pause.
Vote Engine::run_share(Partition& partition, Transport& transport, Pacer& pacer, Vote agreed,
                       Ticks until, const std::function<bool(Ticks)>& keep_going) const {
  Workload workload(*this, agreed);
  std::vector<Batch*> incoming(partitions_.size());
  const auto absorb_incoming = [&] {
    for (Batch* const batch : incoming) {
      if (batch != nullptr) {
        partition.absorb(*batch);
      }
    }
  };
  for (bool last = false;; last = is_over(agreed, until) || workload.favours_switching(agreed)) {
    Vote vote{.limit = {}};  // stands if the kernel runs out of memory, and stops everyone
    try {
      absorb_incoming();
      if (!last) {
        pacer.start_slice();
        pacer.run(partition, window_end(agreed, until));
        vote = vote_of(partition);
      }
    } catch (...) {
      partition.fail(kHost);
    }
    if (last) {
      return agreed;
    }
    vote.pause = pacer.is_told_to_pause(keep_going, [&] { return agreed.next; });
    agreed = transport.exchange(partition.number(), vote, partition.flip_outboxes(), incoming);
  }
}

}  // namespace tickwise::detail
