#pragma once

#include <atomic>
#include <memory>

#include "queueing/engine.hpp"
#include "queueing/parallel.hpp"
#include "tickwise/queueing/simulate.hpp"

namespace tickwise::queueing {

/// What a call of `simulate` asks for, checked and with the defaults filled in.
class Experiment {
 public:
  Experiment(const Network& network, Options given);

  [[nodiscard]] std::unique_ptr<Engine> make_engine(std::size_t replication) const;
  /// Like `Engine::advance`, but it does not pause.
  Stop advance(Engine& engine, const Goal& goal, const Poll& poll);
  /// Runs the warm-up that the user gave, if any, and drops its statistics.
  void warm_up(Engine& engine, const Goal& limit, const Poll& poll);
  void in_parallel(std::size_t count, const std::function<void(std::size_t, const Poll&)>& task);
  /// Adds the counters and records of a replication that is over.
  void collect(Engine& engine, std::size_t replication, Result& result) const;

  /// The share of the completions, and the time, that one of `runs` replications may take.
  [[nodiscard]] Goal limit_of(std::size_t replication, std::size_t runs) const;
  /// Whether two replications can differ.
  [[nodiscard]] bool is_random() const;
  [[nodiscard]] bool measures_stations() const;
  [[nodiscard]] bool measures_percentiles() const;
  /// The widest interval of the measures, over the widest allowed.
  [[nodiscard]] double imprecision(const Result& result) const;

  Plan plan;
  Options options;
  /// False if the model runs out of arrivals, if windows were asked for, or if it changes with time
  /// and does not repeat, or was given a length.
  bool has_steady_state = true;
  /// Of the schedules of a model that has a steady state. Its batches are then whole periods.
  std::optional<Duration> period;

 private:
  void check_options() const;
  void choose_length();
  void choose_engine();

  std::atomic<std::int64_t> completions_ = 0;
};

/// One long run for each replication, cut into batches.
Result run_to_steady_state(Experiment& experiment);
/// Replications of one stretch of time, each a batch for each window.
Result run_periods(Experiment& experiment);

}  // namespace tickwise::queueing
