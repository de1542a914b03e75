#include "tickwise/queueing/discipline.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "core/require.hpp"

namespace tickwise::queueing {
namespace {

using Sharing = Discipline::Sharing;
using Rank = Discipline::Rank;
using Order = Discipline::Order;

constexpr std::array kDisciplines{
    Discipline{.name = "fcfs"},
    Discipline{.name = "lcfs", .order = Order::newest},
    Discipline{.name = "siro", .order = Order::random},
    Discipline{.name = "hol", .rank = Rank::priority},
    Discipline{.name = "hol_lcfs", .rank = Rank::priority, .order = Order::newest},
    Discipline{.name = "sept", .rank = Rank::short_mean},
    Discipline{.name = "lept", .rank = Rank::long_mean},
    Discipline{.name = "sjf", .rank = Rank::short_job},
    Discipline{.name = "ljf", .rank = Rank::long_job},
    Discipline{.name = "preemptive_priority", .rank = Rank::priority, .preempts = true},
    Discipline{.name = "preemptive_lcfs", .order = Order::newest, .preempts = true},
    Discipline{.name = "srpt", .rank = Rank::short_job, .preempts = true},
    Discipline{.name = "delay", .sharing = Sharing::delay},
    Discipline{.name = "ps", .sharing = Sharing::equal},
    Discipline{.name = "dps", .sharing = Sharing::by_job_weight},
    Discipline{.name = "gps", .sharing = Sharing::by_class_weight},
};

}  // namespace

const Discipline& discipline_named(std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const Discipline& discipline : kDisciplines) {
    if (std::ranges::equal(name, discipline.name, {}, lower)) {
      return discipline;
    }
  }
  std::vector<std::string_view> names(kDisciplines.size());
  std::ranges::transform(kDisciplines, names.begin(), &Discipline::name);
  refuse("discipline must be one of {}, got \"{}\"", fmt::join(names, ", "), name);
}

}  // namespace tickwise::queueing
