#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/queueing/network.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// Names figures of a result. An empty name stands for any.
struct Measure {
  std::string column;
  std::optional<std::string> station{};  ///< with a class but no station, it is from end to end
  std::optional<std::string> job_class{};
};

/// With no length given, a run aims at a precision of 0.02 within 100 million completions.
struct Options {
  /// The half-width to reach, relative to each measure. The other lengths then only limit the run.
  std::optional<double> precision{};
  /// By default, the response time of each class.
  std::vector<Measure> measures{};
  /// Services finished, in all replications together and with the warm-up.
  std::optional<std::int64_t> completions{};
  std::optional<Duration> until{};
  /// Report period by period.
  std::optional<Duration> window{};
  /// By default it is found from the run, and is zero if the model has no steady state.
  std::optional<Duration> warm_up{};
  /// By default 1, or 10 if the intervals cannot come from the batches of one steady run.
  std::optional<std::int64_t> replications{};
  /// By default all cores. It never changes the result.
  std::optional<int> threads{};
  Seed seed{};
  /// "recursion", "ctmc" or "kernel". By default, the fastest that is exact for the model.
  std::optional<std::string> engine{};
  /// For the kernel. By default about a millionth of the shortest mean time in the model.
  std::optional<Duration> tick{};
  /// Keep a record of each job and each visit.
  bool records = false;
  /// It is given the completions so far.
  Progress progress{};
};

Result simulate(const Network& network, const Options& options = {});

}  // namespace tickwise::queueing
