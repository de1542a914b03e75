#pragma once

#include <concepts>
#include <coroutine>
#include <string>
#include <type_traits>
#include <utility>

#include "tickwise/kernel/scheduler.hpp"

namespace tickwise {

/// Something that the processes of one entity can wait for, with `co_await` or in a condition. A
/// wait for what has happened already does not suspend. It stays where it was made.
class Waitable {
 public:
  /// Awaiting gives what `Source::outcome` returns, if it has one.
  template <class Source>
  struct Awaiter {
    Scheduler* scheduler;
    Source* source;  ///< one with no outcome may be gone by the time the process resumes

    [[nodiscard]] bool await_ready() const { return source->triggered(); }
    void await_suspend(std::coroutine_handle<> task) const { scheduler->suspend(task, source); }
    auto await_resume() const {  // NOLINT(*-nodiscard): a process may ignore the outcome
      scheduler->throw_if_interrupted();
      if constexpr (requires { source->outcome(); }) {
        return source->outcome();
      }
    }
  };

  Waitable(const Waitable&) = delete;
  Waitable& operator=(const Waitable&) = delete;

  [[nodiscard]] bool triggered() const { return triggered_; }
  /// Completes "waits for ...", in deadlock errors and timelines.
  [[nodiscard]] virtual std::string describe() const = 0;
  [[nodiscard]] Scheduler& scheduler() const { return *scheduler_; }

 protected:
  explicit Waitable(Scheduler& scheduler) : scheduler_(&scheduler) {}
  ~Waitable() { notify(false); }

  /// Those that wait resume at this tick, in the order in which they began to.
  void trigger() {
    triggered_ = true;
    notify(true);
  }
  void trigger_unwatched() { triggered_ = true; }
  void rearm() { triggered_ = false; }

 private:
  friend class Condition;
  friend class Scheduler;

  void notify(bool happened) {
    if (watchers_.is_linked()) {
      notify_watchers(happened);
    }
  }
  void notify_watchers(bool happened);

  detail::ListNode watchers_;
  Scheduler* scheduler_;
  bool triggered_ = false;
};

template <class Source, class Plain = std::remove_reference_t<Source>>
  requires std::derived_from<Plain, Waitable>
Waitable::Awaiter<Plain> operator co_await(Source&& source) {
  return {&source.scheduler(), &source};
}

/// A signal that one process gives and others wait for.
class Event final : public Waitable {
 public:
  explicit Event(Scheduler& scheduler, std::string description = "an event")
      : Waitable(scheduler), description_(std::move(description)) {}

  /// Wakes all that wait. Later waits return at once, until `reset`.
  void succeed() { trigger(); }
  void reset() { rearm(); }

  [[nodiscard]] std::string describe() const override { return description_; }

 private:
  std::string description_;
};

/// A deadline that runs from its construction, and that several waits can share. Destroying it
/// cancels it.
class Timeout final : public Waitable {
 public:
  explicit Timeout(Delay delay);
  ~Timeout();

  [[nodiscard]] std::string describe() const override { return "a timeout"; }

 private:
  friend class Scheduler;

  Timer timer_;
};

}  // namespace tickwise
