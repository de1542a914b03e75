#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

inline constexpr std::size_t kMaxGoalBytes = std::size_t{1} << 30U;

/// Reads the Group Operation Assembly Language (Hoefler, Siebert and Lumsdaine, 2009), as LogGOPSim
/// does. Errors name the line.
std::shared_ptr<const Schedule> parse_goal(std::string_view text);

struct GoalOptions {
  /// Keeps the fractions of nanoseconds of a computation, which LogGOPSim cannot read.
  bool exact_times = false;
};

std::string to_goal(const Schedule& schedule, GoalOptions options = {});

}  // namespace tickwise::collectives
