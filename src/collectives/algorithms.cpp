#include "tickwise/collectives/algorithms.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "collectives/scripts.hpp"
#include "core/require.hpp"

namespace tickwise::collectives {
namespace {

/// What a count, or the largest message, is.
enum class Part : bool { block, vector };

struct Algorithm {
  std::string_view collective;
  std::string_view name;
  Script (*script)(Participant&);
  Part count;
  Part largest_message;
};

using enum Part;

/// The first of each collective is its default.
constexpr auto kAlgorithms = std::to_array<Algorithm>({
    {"allreduce", "ring", ring_allreduce, vector, block},
    {"allreduce", "recursive_doubling", doubling_allreduce, vector, vector},
    {"allreduce", "rabenseifner", rabenseifner_allreduce, vector, vector},
    {"broadcast", "binomial", binomial_broadcast, vector, vector},
    {"broadcast", "linear", linear_broadcast, vector, vector},
    {"reduce", "binomial", binomial_reduce, vector, vector},
    {"reduce", "linear", linear_reduce, vector, vector},
    {"scatter", "binomial", binomial_scatter, block, vector},
    {"scatter", "linear", linear_scatter, block, block},
    {"gather", "binomial", binomial_gather, block, vector},
    {"gather", "linear", linear_gather, block, block},
    {"allgather", "ring", ring_allgather, block, block},
    {"allgather", "recursive_doubling", doubling_allgather, block, vector},
    {"allgather", "bruck", bruck_allgather, block, vector},
    {"reduce_scatter", "ring", ring_reduce_scatter, block, block},
    {"reduce_scatter", "recursive_halving", halving_reduce_scatter, block, vector},
    {"reduce_scatter", "pairwise", pairwise_reduce_scatter, block, block},
    {"all_to_all", "pairwise", pairwise_all_to_all, block, block},
    {"all_to_all", "bruck", bruck_all_to_all, block, vector},
    {"all_to_all", "linear", linear_all_to_all, block, block},
    {"barrier", "dissemination", dissemination_barrier, vector, vector},
    {"scan", "recursive_doubling", doubling_scan, vector, vector},
    {"scan", "linear", linear_scan, vector, vector},
});

const Algorithm& algorithm_for(const Call& call) {
  const std::vector<std::string_view> names = algorithm_names(call.collective);
  for (const Algorithm& algorithm : kAlgorithms) {
    if (algorithm.collective == call.collective &&
        (call.algorithm.empty() || algorithm.name == call.algorithm)) {
      return algorithm;
    }
  }
  refuse(R"({}: algorithm must be one of {}, got "{:.60}")", call.collective,
         fmt::join(names, ", "), call.algorithm);
}

/// `counts`, or else `times` the count in equal parts.
Blocks blocks_of(const Call& call, const std::vector<std::uint64_t>& counts, std::uint64_t times) {
  if (!counts.empty() && std::ssize(counts) != call.ranks) {
    refuse("{}: there are {} sizes for {} ranks", call.collective, counts.size(), call.ranks);
  }
  const std::uint64_t largest = counts.empty() ? call.count : std::ranges::max(counts);
  if (static_cast<double>(largest) * static_cast<double>(times) > 0x1p60) {
    refuse("{}: {} blocks of {} are more than 2^60", call.collective, times, largest);
  }
  return counts.empty() ? Blocks(call.count * times, static_cast<std::uint32_t>(call.ranks))
                        : Blocks(counts);
}

class AlgorithmSchedule final : public Schedule {
 public:
  AlgorithmSchedule(Plan plan, Part largest) : plan_(std::move(plan)) {
    extent_.ranks = static_cast<std::uint32_t>(plan_.call.ranks);
    extent_.largest_message = largest == vector ? plan_.blocks.total() : plan_.blocks.count(0);
    for (const std::uint64_t count : plan_.call.counts) {
      extent_.largest_message = std::max(extent_.largest_message, count);
    }
  }

  [[nodiscard]] Extent extent() const override { return extent_; }
  [[nodiscard]] std::unique_ptr<Cursor> cursor(std::uint32_t rank) const override {
    require_between(rank, 0, plan_.call.ranks - 1, "a rank");
    return std::make_unique<Participant>(plan_, rank);
  }

 private:
  Plan plan_;
  Extent extent_;
};

}  // namespace

std::vector<std::string_view> collective_names() {
  std::vector<std::string_view> names;
  for (const Algorithm& algorithm : kAlgorithms) {
    if (names.empty() || names.back() != algorithm.collective) {
      names.push_back(algorithm.collective);
    }
  }
  return names;
}

std::vector<std::string_view> algorithm_names(std::string_view collective) {
  std::vector<std::string_view> names;
  for (const Algorithm& algorithm : kAlgorithms) {
    if (algorithm.collective == collective) {
      names.push_back(algorithm.name);
    }
  }
  if (names.empty()) {
    refuse(R"(the collective must be one of {}, got "{:.60}")", fmt::join(collective_names(), ", "),
           collective);
  }
  return names;
}

std::shared_ptr<const Schedule> schedule_of(Call call) {
  const Algorithm& algorithm = algorithm_for(call);
  require_between(call.ranks, 1, kMaxRanks, call.collective + ": ranks");
  require_between(call.root, 0, call.ranks - 1, call.collective + ": root");
  require_between(call.repeats, 1, 10'000'000, call.collective + ": repeats");
  require_at_least(call.reduction_per_element.seconds, 0, call.collective + ": reduction");
  if (algorithm.count == vector && !call.counts.empty()) {
    refuse("{}: the size must be the same at all ranks", call.collective);
  }
  const auto times = static_cast<std::uint64_t>(algorithm.count == vector ? 1 : call.ranks);
  Blocks blocks = blocks_of(call, call.counts, times);
  std::optional<Blocks> received;
  if (!call.receive_counts.empty()) {
    received = blocks_of(call, call.receive_counts, times);
  }
  return std::make_shared<AlgorithmSchedule>(
      Plan{std::move(call), algorithm.script, std::move(blocks), std::move(received)},
      algorithm.largest_message);
}

}  // namespace tickwise::collectives
