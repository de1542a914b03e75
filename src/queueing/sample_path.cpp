#include "tickwise/queueing/sample_path.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "core/formatted.hpp"
#include "queueing/checks.hpp"
#include "queueing/engine.hpp"
#include "queueing/markov_servers.hpp"
#include "queueing/parallel.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kMaxBytes = 16e9;
constexpr int kMaxEmptySteps = 10'000'000;

template <class Count>
void sample_path(const Network& network, const PathShape& shape, std::span<double> times,
                 std::span<Count> counts, Seed seed, const Poll& poll) {
  const Plan plan(network);
  plan.require_jobs();
  const EngineOptions options{.seed = seed, .moves = true, .tick = tick_for(plan, 1e-6, kNever)};
  const std::unique_ptr<JobEngine> engine =
      sampler_obstacle(plan) ? make_kernel_engine(plan, options) : make_sampler(plan, options);
  std::vector<std::pair<Index, int>>& moves = engine->ledger().moves;
  const std::size_t width = shape.stations * shape.classes;
  std::vector<Count> state(width);
  /// Returns whether any count has changed.
  const auto apply_moves = [&] {
    for (const auto& [place, change] : moves) {
      const Place& at = plan.places[place];
      Count& count = state[(at.station * shape.classes) + at.job_class];
      count = static_cast<Count>(count + change);
    }
    const bool is_still = moves.empty() || (moves.size() == 2 && moves[0].first == moves[1].first &&
                                            moves[0].second != moves[1].second);
    moves.clear();
    return !is_still;
  };
  apply_moves();
  std::uint64_t events = 0;
  for (std::size_t row = 0; row < shape.rows; ++row) {
    for (int empty = 0; row > 0; ++empty) {
      if (empty == kMaxEmptySteps || !engine->step()) {
        refuse("no job changes station after {} steps", row - 1);
      }
      if (++events % 4096 == 0) {
        poll();
      }
      const bool is_chain = moves.size() > 2;  // it may end where it began
      if (apply_moves() &&
          !(is_chain && std::ranges::equal(state, counts.subspan((row - 1) * width, width)))) {
        break;
      }
    }
    times[row] = engine->now();
    std::ranges::copy(state, counts.subspan(row * width).begin());
  }
}

}  // namespace

PathShape path_shape(std::span<const Network* const> networks, std::int64_t steps) {
  require_between(steps, 1, 2'000'000'000, "steps");
  PathShape shape{.networks = networks.size(), .rows = static_cast<std::size_t>(steps) + 1};
  for (const Network* const network : networks) {
    const auto count = [&](NodeKind kind) {
      return static_cast<std::size_t>(std::ranges::count(network->nodes(), kind, &Node::kind));
    };
    shape.stations = std::max(shape.stations, count(NodeKind::station));
    shape.classes = std::max(shape.classes, network->classes().size());
    std::int64_t jobs = count(NodeKind::fork) > 0 ? kMaxJobs : 0;
    for (const JobClass& job_class : network->classes()) {
      jobs += job_class.is_closed() ? job_class.population : kMaxJobs;
    }
    shape.most_jobs = std::max(shape.most_jobs, jobs);
  }
  const double cells = 1.0 * static_cast<double>(shape.networks) * static_cast<double>(shape.rows);
  const double count_bytes = shape.most_jobs < 128 ? 1 : 4;
  if (const double bytes =
          cells * (8 + (count_bytes * static_cast<double>(shape.stations * shape.classes)));
      bytes > kMaxBytes) {
    refuse("the paths would take {:.0f} GB, and the limit is 16 GB", bytes / 1e9);
  }
  return shape;
}

template <std::signed_integral Count>
void sample_paths(std::span<const Network* const> networks, const PathShape& shape,
                  std::span<double> times, std::span<Count> counts, const PathOptions& options) {
  const std::size_t size = shape.rows * shape.stations * shape.classes;
  const PathShape needed = path_shape(networks, static_cast<std::int64_t>(shape.rows) - 1);
  if (times.size() != networks.size() * shape.rows || counts.size() != networks.size() * size ||
      needed.stations > shape.stations || needed.classes > shape.classes ||
      (sizeof(Count) < 4 && needed.most_jobs > std::numeric_limits<Count>::max())) {
    refuse("the arrays do not have the shape that the networks need");
  }
  std::atomic<std::uint64_t> done = 0;
  const auto task = [&](std::size_t index, const Poll& poll) {
    try {
      sample_path(*networks[index], shape, times.subspan(index * shape.rows, shape.rows),
                  counts.subspan(index * size, size),
                  {options.seed.value, options.seed.replication + index}, poll);
    } catch (const InputError& error) {
      refuse("{}{}", networks.size() > 1 ? formatted("network {}: ", index) : "", error.what());
    }
    ++done;
  };
  run_in_parallel(networks.size(), options.threads, task, [&] {
    if (options.progress) {
      options.progress(done);
    }
  });
}

template void sample_paths(std::span<const Network* const>, const PathShape&, std::span<double>,
                           std::span<std::int8_t>, const PathOptions&);
template void sample_paths(std::span<const Network* const>, const PathShape&, std::span<double>,
                           std::span<std::int32_t>, const PathOptions&);

}  // namespace tickwise::queueing
