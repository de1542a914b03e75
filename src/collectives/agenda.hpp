#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <limits>
#include <memory>
#include <tuple>
#include <utility>

#include "core/pool.hpp"
#include "tickwise/core/fifo.hpp"
#include "tickwise/core/time.hpp"

namespace tickwise::collectives {

/// A step that is ready, or a message that has reached a LogGP rank.
struct Task {
  /// In their order among tasks that come about together.
  enum class Kind : std::uint8_t { send, receive, compute, arrival };

  /// Tasks of one kind on one CPU and NIC wait for the same things, and so stay in order.
  struct Lane {
    Kind kind;
    std::uint8_t cpu;
    std::uint8_t nic;
    bool reports_beginning;
  };

  Ticks created;
  std::uint32_t creator;  ///< a rank
  std::uint32_t order;    ///< among what that rank has created
  Ticks time;             ///< when a receive is posted, or how long a computation takes
  Bytes size;
  std::uint32_t id;
  std::uint32_t peer;
  std::uint32_t tag;
  Lane lane;

  [[nodiscard]] bool precedes(const Task& other) const {
    return std::tie(created, creator, order) < std::tie(other.created, other.creator, other.order);
  }
};

/// The tasks that wait at one rank. Of those that can begin, the oldest goes first.
class Agenda {
 public:
  [[nodiscard]] bool empty() const { return heads_.empty(); }

  /// The place for a task, to be filled in. Copying one that was just written would stall the CPU.
  Task& add(Task::Kind kind, std::uint8_t cpu, std::uint8_t nic) {
    for (Head& head : heads_) {
      const Task::Lane& lane = head.task.lane;
      if (lane.kind == kind && lane.cpu == cpu && lane.nic == nic) {
        return queue_behind(head);
      }
    }
    return heads_.emplace_back().task;
  }

  /// Takes the next task if one can begin `now`, and returns when the next one can. `ready_at` says
  /// that of one task.
  template <class ReadyAt>
  Ticks take(Ticks now, ReadyAt ready_at, Task& taken) {
    Head* best = nullptr;
    Ticks soonest = Ticks::never();
    for (Head& head : heads_) {
      const Ticks time = std::max(now, ready_at(head.task));
      if (time < soonest || (best != nullptr && time == now && head.task.precedes(best->task))) {
        soonest = time;
        best = &head;
      }
    }
    if (best != nullptr && soonest == now) {
      taken = best->task;
      if (best->queue != kNone) {
        move_up(*best);
      } else {
        *best = heads_.back();
        heads_.pop_back();
      }
    }
    return soonest;
  }

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  /// The first of a lane, and where the others are.
  struct Head {
    Task task{};
    std::uint32_t queue = kNone;
  };

  [[gnu::noinline]] Task& queue_behind(Head& head) {
    if (queues_ == nullptr) {
      queues_ = std::make_unique<Pool<Fifo<Task>>>();
    }
    if (head.queue == kNone) {
      head.queue = queues_->take();
    }
    return (*queues_)[head.queue].push();
  }

  void move_up(Head& head) {
    Fifo<Task>& queue = (*queues_)[head.queue];
    head.task = queue.pop();
    if (queue.empty()) {
      queues_->free(std::exchange(head.queue, kNone));
    }
  }

  boost::container::small_vector<Head, 2> heads_;
  std::unique_ptr<Pool<Fifo<Task>>> queues_;
};

}  // namespace tickwise::collectives
