#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

inline constexpr std::size_t kMaxGoalBytes = std::size_t{1} << 30U;

struct GoalOptions {
  /// In writing, keeps the fractions of nanoseconds of a computation, which LogGOPSim cannot read.
  bool exact_times = false;
  /// It may throw, to give up.
  std::function<void()> after_each_rank = [] {};
};

/// Reads the Group Operation Assembly Language (Hoefler, Siebert and Lumsdaine, 2009), as LogGOPSim
/// does. Errors name the line.
std::shared_ptr<const Schedule> parse_goal(std::string_view text, const GoalOptions& options = {});

std::string to_goal(const Schedule& schedule, const GoalOptions& options = {});

}  // namespace tickwise::collectives
