#pragma once

#include <coroutine>
#include <utility>

namespace tickwise::collectives {

/// What one rank does in an algorithm, as a coroutine. A script can await another.
class [[nodiscard]] Script {
 public:
  // NOLINTBEGIN(readability-identifier-naming, *-to-static): the language asks for these.
  struct promise_type {
    struct ResumeCaller : std::suspend_always {
      [[nodiscard]] std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> done) const noexcept {
        return done.promise().caller;
      }
    };

    Script get_return_object() { return Script(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_void() {}
    [[noreturn]] void unhandled_exception() { throw; }

    std::coroutine_handle<> caller = std::noop_coroutine();
  };

  [[nodiscard]] bool await_ready() const { return false; }
  [[nodiscard]] std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const {}
  // NOLINTEND(readability-identifier-naming, *-to-static)

  Script() = default;
  Script(Script&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Script& operator=(Script&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Script() {
    if (handle_) {
      handle_.destroy();
    }
  }

  [[nodiscard]] std::coroutine_handle<> handle() const { return handle_; }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Script(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace tickwise::collectives
