#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "tickwise/core/error.hpp"

namespace tickwise {

namespace detail {

template <class Result>
struct TaskResult {
  std::optional<Result> result;

  void return_value(Result value) { result.emplace(std::move(value)); }
};

template <>
struct TaskResult<void> {
  void return_void() {}
};

}  // namespace detail

/// A coroutine that can wait in simulated time. It does nothing until it is started as a process,
/// or until another task calls it with `co_await`, which gives its result or its exception.
template <class Result = void>
class [[nodiscard]] Task {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language chooses this name.
  struct promise_type : detail::TaskResult<Result> {
    struct ReturnToCaller : std::suspend_always {
      [[nodiscard]] std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> task) const noexcept {
        const std::coroutine_handle<> next = task.promise().caller;
        return next ? next : std::noop_coroutine();
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    [[nodiscard]] std::suspend_always initial_suspend() const { return {}; }
    [[nodiscard]] ReturnToCaller final_suspend() const noexcept { return {}; }
    void unhandled_exception() { failure = std::current_exception(); }

    std::coroutine_handle<> caller;  ///< set only once the task has had to wait
    std::exception_ptr failure;
  };
  using Handle = std::coroutine_handle<promise_type>;

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) {
      handle_.destroy();
    }
  }

  auto operator co_await() && {
    struct Call {
      Handle task;

      /// A plain call, so that a loop over tasks that never wait cannot fill the stack.
      [[nodiscard]] bool await_ready() const {
        task.resume();
        return task.done();
      }
      void await_suspend(std::coroutine_handle<> caller) const { task.promise().caller = caller; }
      Result await_resume() {
        if (task.promise().failure) {
          std::rethrow_exception(task.promise().failure);
        }
        if constexpr (!std::is_void_v<Result>) {
          return std::move(*task.promise().result);  // NOLINT(*-optional-access): it did not fail
        }
      }
    };
    if (is_used()) {
      throw InputError("a task can be awaited or started only once");
    }
    return Call{handle_};
  }

 private:
  friend class Scheduler;

  explicit Task(Handle handle) : handle_(handle) {}

  [[nodiscard]] bool is_used() const { return !handle_ || handle_.done(); }

  Handle handle_;
};

}  // namespace tickwise
