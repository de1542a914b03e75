#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tickwise/kernel/event.hpp"

namespace tickwise {

/// Happens once enough of its operands have. Make one with `any_of` or `all_of`. Awaiting it gives
/// the position of the operand that decided it.
class [[nodiscard]] Condition final : public Waitable {
 public:
  /// Anything that a process can wait for. A temporary serves only until the end of its statement.
  struct Operand {
    // NOLINTBEGIN(*-explicit-*): each of these stands for an operand.
    Operand(Waitable& source) : waitable(&source) {}
    Operand(Delay source) : delay(source) {}
    Operand(const Process& source) : waitable(source.is_alive() ? &source.end() : nullptr) {}
    // NOLINTEND(*-explicit-*)

    Waitable* waitable = nullptr;
    std::optional<Delay> delay;
  };

  /// One with no operands has happened from the start.
  Condition(Scheduler& scheduler, std::span<const Operand> operands, std::size_t needed);

  [[nodiscard]] std::size_t outcome() const { return decider_; }
  [[nodiscard]] std::string describe() const override;

 private:
  friend class Waitable;

  struct Part : detail::Watcher {
    Condition* whole = nullptr;
    const Waitable* source = nullptr;
    std::optional<Timeout> timeout;
  };

  void count(const Part& part);

  std::vector<Part> parts_;
  std::size_t missing_;
  std::size_t decider_ = 0;
};

namespace detail {

/// The operands of `any_of` or `all_of`: those given, or the members of the one range given.
template <class... Sources>
auto operands_of(Sources&... sources) {
  if constexpr (sizeof...(Sources) == 1 && (requires { std::begin(sources); } && ...)) {
    return std::vector<Condition::Operand>(std::begin(sources)..., std::end(sources)...);
  } else {
    return std::array<Condition::Operand, sizeof...(Sources)>{sources...};
  }
}

}  // namespace detail
}  // namespace tickwise
