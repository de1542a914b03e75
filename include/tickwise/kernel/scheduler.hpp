#pragma once

#include <any>
#include <coroutine>
#include <cstdint>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <string>

#include "tickwise/kernel/context.hpp"
#include "tickwise/kernel/detail/list_node.hpp"
#include "tickwise/kernel/task.hpp"
#include "tickwise/kernel/timeline.hpp"

namespace tickwise {

class Event;
class Scheduler;
class Timeout;
class Waitable;

namespace detail {

/// A process or a condition, in the list of the thing that it waits for.
struct Watcher : ListNode {
  bool is_process = true;
};

/// Records are reused, and never freed while the scheduler lives, so events can point to them.
struct ProcessRecord : Watcher {
  bool is_due = false;  ///< what it waited for has happened, and it is about to resume
  bool has_interrupts = false;
  bool is_awaited = false;
  std::uint32_t epoch = 0;  ///< a wake-up from an earlier epoch was overtaken by an interrupt
  Task<> task;
  std::coroutine_handle<> suspended;  ///< the innermost of its tasks
  const Waitable* target = nullptr;   ///< null unless it is blocked
  const char* name = nullptr;
  std::uint64_t number = 0;  ///< counts the starts; zero once it has ended
};

struct ProcessId {
  ProcessRecord* record = nullptr;
  std::uint64_t number = 0;

  [[nodiscard]] bool is_alive() const { return record != nullptr && record->number == number; }
  friend bool operator==(const ProcessId&, const ProcessId&) = default;
};

}  // namespace detail

/// Thrown inside a process, at the `co_await` where it was interrupted.
struct Interrupt : std::exception {
  explicit Interrupt(std::any reason) : cause(std::move(reason)) {}
  [[nodiscard]] const char* what() const noexcept override { return "an interrupt was not caught"; }

  std::any cause;
};

/// What `Scheduler::timeout` returns. The time runs from when it is awaited.
struct [[nodiscard]] Delay {
  Scheduler* scheduler;
  Ticks length;

  [[nodiscard]] bool await_ready() const;
  void await_suspend(std::coroutine_handle<> task) const;
  void await_resume() const;
};

/// Names a process, also after its end. The default names none. `co_await` it to wait for its end.
class Process {
 public:
  Process() = default;

  [[nodiscard]] bool is_alive() const { return id_.is_alive(); }
  /// Returns false if the process has ended.
  bool interrupt(std::any cause = {}) const;  // NOLINT(*-nodiscard): most callers do not care

  friend bool operator==(const Process&, const Process&) = default;

  struct Awaiter;
  Awaiter operator co_await() const;

 private:
  friend class Scheduler;
  friend class Condition;
  friend class Request;

  Process(Scheduler& scheduler, detail::ProcessId id) : scheduler_(&scheduler), id_(id) {}

  /// Requires `is_alive()`.
  [[nodiscard]] Waitable& end() const;

  Scheduler* scheduler_ = nullptr;
  detail::ProcessId id_;
};

/// It has a copy, since the handle may change during the wait.
struct Process::Awaiter {
  Process process;

  [[nodiscard]] bool await_ready() const { return !process.is_alive(); }
  void await_suspend(std::coroutine_handle<> task) const;
  void await_resume() const;
};

inline Process::Awaiter Process::operator co_await() const { return {*this}; }

/// A string literal, which a million processes can share at no cost. Each also gets a number.
struct ProcessName {
  consteval ProcessName(const char* literal) : text(literal) {}  // NOLINT(*-explicit-*)
  const char* text;
};

struct EnvironmentOptions {
  /// The statistics of resources leave out the time before this.
  Duration warm_up{};
  /// Records what processes wait for, and how full resources are, for `write_timeline`.
  bool timeline = false;
};

/// Runs the processes of one entity. Entities derive from it through `Environment`.
class Scheduler {
  struct Resume {
    detail::ProcessRecord* process;
    std::uint32_t epoch;
  };
  struct Disturb {
    detail::ProcessRecord* process;
  };
  struct Expire {
    Timeout* timeout;
  };

 public:
  using Inbox = Messages<Resume, Disturb, Expire>;

  Scheduler(const Context<Scheduler>& context, const EnvironmentOptions& options);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// The process begins at this tick, once the one that starts it waits.
  Process start(Task<> task, ProcessName name = "process");

  Delay timeout(Ticks delay) { return {this, delay}; }
  [[gnu::always_inline]] Delay timeout(Duration delay) {
    return {this, context_.timebase().delay(delay)};
  }

  [[nodiscard]] Ticks ticks() const { return context_.now(); }
  [[nodiscard]] Duration now() const { return context_.timebase().duration(ticks()); }
  /// For links, sending, random streams and the entity's index.
  [[nodiscard]] EntityContext& context() { return context_; }
  [[nodiscard]] Process active_process() {
    return active_ == nullptr ? Process{} : Process(*this, {active_, active_->number});
  }
  [[nodiscard]] bool is_shutting_down() const { return shutting_down_; }
  [[nodiscard]] Ticks warm_up() const { return warm_up_; }
  /// Null unless the options asked for one.
  [[nodiscard]] Timeline* timeline() const { return timeline_.get(); }

  // For the kernel.

  void receive(const EntityContext& /*context*/, Resume message) {
    if (message.epoch == message.process->epoch) [[likely]] {
      resume(*message.process);
    }
  }
  void receive(const EntityContext& context, Disturb message);
  static void receive(const EntityContext& context, Expire message);
  [[nodiscard]] std::string waiting_for() const;
  /// Destroys the processes while the members that they use still exist.
  void shut_down();

 private:
  friend struct Delay;
  friend class Process;
  friend class Request;
  friend class Timeout;
  friend class Waitable;

  struct PendingInterrupt {
    std::any cause;
    const void* origin;  ///< what `retract_interrupt` knows it by
  };

  void resume(detail::ProcessRecord& process) {
    process.is_due = false;
    active_ = &process;
    process.suspended.resume();
    active_ = nullptr;
    if (process.task.handle_.done()) [[unlikely]] {
      finish(process);
    }
  }

  /// False if a sleep needs more than an event.
  [[nodiscard, gnu::always_inline]] bool is_plain() const {
    return active_ != nullptr && !active_->has_interrupts && !timeline_;
  }
  void sleep(std::coroutine_handle<> task, Ticks delay);
  void sleep_slowly(std::coroutine_handle<> task, Ticks delay);

  void throw_if_interrupted() {
    if (interrupting_) [[unlikely]] {
      throw_interrupt();
    }
  }

  /// Suspends the active process on `target`, or on nothing if that is null.
  void suspend(std::coroutine_handle<> task, Waitable* target);
  /// `happened` is false if the target is being destroyed without having happened.
  void wake(detail::ProcessRecord& process, bool happened);
  void finish(detail::ProcessRecord& process);
  bool interrupt(detail::ProcessId process, std::any cause, const void* origin);
  void retract_interrupt(detail::ProcessId process, const void* origin);
  [[noreturn]] void throw_interrupt();

  Context<Scheduler> context_;
  detail::ProcessRecord* active_ = nullptr;
  std::unique_ptr<Timeline> timeline_;
  bool interrupting_ = false;  ///< the active process is being resumed by an interrupt
  bool shutting_down_ = false;
  Ticks warm_up_;
  std::uint64_t started_ = 0;
  std::unique_ptr<Event> never_;
  std::multimap<std::uint64_t, PendingInterrupt> interrupts_;  ///< by the process's number
  std::map<std::uint64_t, std::unique_ptr<Event>> ends_;  ///< of the processes that are awaited
  detail::ListNode unused_;
  std::deque<detail::ProcessRecord> records_;
};

// GCC takes the body of a coroutine for cold code, and inlines nothing there unless told to.

[[gnu::always_inline]] inline bool Delay::await_ready() const {
  return scheduler->is_plain() && scheduler->context_.leap(length);
}

inline void Delay::await_suspend(std::coroutine_handle<> task) const {
  scheduler->sleep(task, length);
}

inline void Delay::await_resume() const { scheduler->throw_if_interrupted(); }

}  // namespace tickwise
