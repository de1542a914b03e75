#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>

#include "tickwise/core/random.hpp"
#include "tickwise/queueing/network.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// The sizes of an array of counts by network, row, station and class. Row 0 is the state at time
/// 0, and each further row follows a step that changed a count. Unused stations and classes hold 0.
struct PathShape {
  std::size_t networks = 0;
  std::size_t rows = 0;
  std::size_t stations = 0;
  std::size_t classes = 0;
  /// No count is above this.
  std::int64_t most_jobs = 0;
};

PathShape path_shape(std::span<const Network* const> networks, std::int64_t steps);

struct PathOptions {
  /// Network i runs as replication `seed.replication + i`.
  Seed seed{};
  std::optional<int> threads{};
  /// It is given the paths done so far.
  Progress progress{};
};

/// Fills `times`, by network and row, and `counts`, which has 8 or 32 bits.
template <std::signed_integral Count>
void sample_paths(std::span<const Network* const> networks, const PathShape& shape,
                  std::span<double> times, std::span<Count> counts,
                  const PathOptions& options = {});

/// A closed network as in the data set of a MASCOTS 2021 study on telling scheduling policies
/// apart: a delay station and 1 to 3 others, and 1 to 3 classes of 3 to 7 jobs.
Network random_network(Seed seed);

}  // namespace tickwise::queueing
