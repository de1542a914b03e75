#pragma once

#include <cstdint>
#include <string_view>

namespace tickwise::queueing {

/// How a station decides whom to serve. Every engine works from these four traits.
struct Discipline {
  /// With `none`, a job has a server to itself or waits in line. Otherwise all are served at once.
  enum class Sharing : std::uint8_t { none, delay, equal, by_job_weight, by_class_weight };
  /// What puts one job ahead of another.
  enum class Rank : std::uint8_t { none, priority, short_mean, long_mean, short_job, long_job };
  /// Which of those of equal rank goes first.
  enum class Order : std::uint8_t { oldest, newest, random };

  std::string_view name;
  Sharing sharing = Sharing::none;
  Rank rank = Rank::none;
  Order order = Order::oldest;
  bool preempts = false;

  [[nodiscard]] bool is_weighted() const { return sharing >= Sharing::by_job_weight; }
  [[nodiscard]] bool ranks_by_size() const { return rank >= Rank::short_job; }
};

/// The discipline with that name, such as "fcfs", in either case.
const Discipline& discipline_named(std::string_view name);

}  // namespace tickwise::queueing
