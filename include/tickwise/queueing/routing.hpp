#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tickwise::queueing {

/// Where a job goes next. With no node it leaves, and with no class it keeps its own.
struct Target {
  std::string node;
  std::string job_class{};
};

/// `weight` is a probability, or at a fork the number of tasks.
struct Branch {
  Target to;
  double weight = 1;
};

/// Picks one of `targets`, which are stations, from what it sees of them. Ties fall at random.
struct Policy {
  enum class Rule : std::uint8_t {
    round_robin,       ///< its targets may be any nodes
    shortest_queue,    ///< `merit` weights the sample
    idle_queue,        ///< `merit` picks among the idle; without one, the longest idle is taken
    shortest_delay,    ///< `merit` estimates the speeds
    two_pools,         ///< `merit` decides who is in the fast pool
    fastest_service,   ///< by the mean service time seen so far
    shortest_response  ///< by the mean response time seen so far
  };
  /// A station's accomplishment is the number of jobs that this policy has sent to it.
  enum class Merit : std::uint8_t { none, speed, accomplishment };

  Rule rule = Rule::shortest_queue;
  std::vector<Target> targets;
  Merit merit = Merit::none;
  /// How many to look at, without replacement; by default all. With two pools, of the fast one.
  std::optional<std::int64_t> sample{};
  /// Accomplishment counts only about this many of the latest arrivals, in four buckets.
  std::optional<std::int64_t> memory{};
  /// For so many arrivals, `shortest_delay` does not trust accomplishment.
  std::int64_t easing = 20'000;
  /// The rules that go by what they have seen take an empty station if there is one.
  bool idle_first = false;

  std::int64_t fast_pool = 0;
  std::int64_t slow_sample = 0;
  /// With both of these, an idle fast station wins; else an idle slow one with the first
  /// probability; else the shortest fast queue with the second. Without, the shortest queue wins.
  std::optional<double> slow_if_idle{};
  std::optional<double> fast_if_busy{};
};

/// What branches leave over of a probability of 1 leaves the network.
using Route = std::variant<std::vector<Branch>, Policy>;

}  // namespace tickwise::queueing
