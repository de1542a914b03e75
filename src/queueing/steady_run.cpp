#include <algorithm>

#include "core/require.hpp"
#include "queueing/batch_series.hpp"
#include "queueing/experiment.hpp"
#include "queueing/stability.hpp"
#include "queueing/table.hpp"

namespace tickwise::queueing {
namespace {

class SteadyRun {
 public:
  explicit SteadyRun(Experiment& experiment)
      : experiment_(&experiment),
        plan_(&experiment.plan),
        stability_(experiment.plan),
        runs_(static_cast<std::size_t>(experiment.options.replications.value_or(1))) {}

  Result run() {
    const Options& options = experiment_->options;
    experiment_->in_parallel(runs_.size(), [&](std::size_t index, const Poll& poll) {
      start(index, poll);
      if (!options.precision) {
        run_whole(runs_[index], poll);
      }
    });
    // To stop at the first narrow interval would favour runs that have yet to see a long queue,
    // above all short ones. So it must stay narrow while the run grows by a sixth, or doubles.
    const int needed = options.precision > 0.03 ? 5 : 2;
    for (int in_a_row = 0; options.precision && in_a_row < needed;) {
      experiment_->in_parallel(
          runs_.size(), [&](std::size_t index, const Poll& poll) { extend(runs_[index], poll); });
      if (std::ranges::any_of(runs_, &Run::is_over)) {
        break;
      }
      in_a_row = has_seen_enough() ? in_a_row + 1 : 0;
    }
    return finish();
  }

 private:
  struct Run {
    std::unique_ptr<Engine> engine;
    Goal limit;
    BatchSeries series;
    bool is_over = false;
    bool is_overfull = false;
  };

  void start(std::size_t index, const Poll& poll) {
    Run& run = runs_[index];
    run.engine = experiment_->make_engine(index);
    run.limit = experiment_->limit_of(index, runs_.size());
    // A first batch should see every place, and move every job, several times.
    run.series.length = std::max<std::int64_t>(
        {1024, 16 * std::ssize(plan_->places), 4 * run.engine->ledger().counters.arrived});
    run.series.length = std::clamp<std::int64_t>(run.limit.completions / 64, 1, run.series.length);
    run.series.length = experiment_->period ? 1 : run.series.length;
    experiment_->warm_up(*run.engine, run.limit, poll);
  }

  void add_batch(Run& run, const Goal& goal, const Poll& poll) {
    Engine& engine = *run.engine;
    const Stop stop = experiment_->advance(engine, goal, poll);
    run.series.batches.push_back(engine.close_batch());
    run.is_overfull = stop == Stop::overfull;
    run.is_over = stop != Stop::reached || engine.now() >= run.limit.time ||
                  engine.ledger().counters.completions >= run.limit.completions;
  }

  /// To its limit, in equal batches.
  void run_whole(Run& run, const Poll& poll) {
    const Goal first{run.engine->ledger().counters.completions, run.engine->now()};
    const std::int64_t span = run.limit.completions - first.completions;
    const std::int64_t count = std::min<std::int64_t>(BatchSeries::kMost, span);
    for (std::int64_t left = count - 1; left >= 0 && !run.is_over; --left) {
      Goal goal = run.limit;
      if (experiment_->options.completions) {
        goal.completions -= span * left / count;
      }
      if (goal.time < kNever) {
        goal.time -=
            (goal.time - first.time) * static_cast<double>(left) / static_cast<double>(count);
      }
      add_batch(run, goal, poll);
    }
  }

  /// By an eighth to a quarter.
  void extend(Run& run, const Poll& poll) {
    BatchSeries& series = run.series;
    series.make_room();
    const std::size_t count =
        series.batches.empty() ? BatchSeries::kMost : series.batches.size() + 8;
    while (series.batches.size() < count && !run.is_over) {
      if (const std::optional<Duration> period = experiment_->period) {
        // Whole periods, and at least one after the first, even if that passes the limit.
        add_batch(
            run,
            {.time = run.engine->now() + (static_cast<double>(series.length) * period->seconds)},
            poll);
        run.is_over = run.is_over && (series.batches.size() > 1 || run.is_overfull);
      } else {
        const std::int64_t goal = run.engine->ledger().counters.completions + series.length;
        add_batch(run, {std::min(goal, run.limit.completions), run.limit.time}, poll);
      }
    }
  }

  /// The table of the batches after the warm-up. It sets `warm_up` and `converged`.
  Table settled_table(Result& result) const {
    std::vector<std::span<const Batch>> all;
    std::size_t count = BatchSeries::kMost;
    for (const Run& run : runs_) {
      all.emplace_back(run.series.batches);
      count = std::min(count, run.series.batches.size());
    }
    const std::size_t skipped =
        experiment_->options.warm_up ? 0 : warm_up_batches(*plan_, all, count);
    std::vector<const Batch*> kept;
    result.warm_up = {};
    for (const std::span<const Batch> run : all) {
      result.warm_up.seconds += run[skipped].start / count_of(all);
      for (const Batch& batch : run.subspan(skipped)) {
        kept.push_back(&batch);
      }
    }
    Table table(*plan_, std::move(kept), runs_.size());
    result.converged = count >= 16 && skipped < count / 2 && table.correlation() < 0.4 &&
                       !stability_.is_in_doubt(all.front());
    return table;
  }

  [[nodiscard]] bool has_seen_enough() const {
    const Run& first = runs_.front();
    if (!stability_.unstable_gates(first.series.batches).empty()) {
      return first.engine->ledger().counters.completions >= 1'000'000;  // for the other figures
    }
    Result result;
    Table table = settled_table(result);
    if (!result.converged) {
      return false;
    }
    table.add_classes(result, experiment_->measures_percentiles());
    if (experiment_->measures_stations()) {
      table.add_stations(result);
    }
    return experiment_->imprecision(result) <= 1;
  }

  Result finish() {
    Result result;
    Table table = settled_table(result);
    table.add_stations(result);
    table.add_classes(result);
    if (experiment_->options.precision && experiment_->imprecision(result) > 1) {
      result.converged = false;
    }
    const auto fullest = std::ranges::max_element(runs_, {}, &Run::is_overfull);
    const std::vector<Index> unstable = stability_.unstable_gates(fullest->series.batches);
    if (fullest->is_overfull && unstable.empty()) {
      refuse("the network holds over {} jobs at once, which is the limit", kMaxJobs);
    }
    stability_.mark(unstable, fullest->series.batches, result);

    for (std::size_t index = 0; index < runs_.size(); ++index) {
      experiment_->collect(*runs_[index].engine, index, result);
    }
    return result;
  }

  Experiment* experiment_;
  const Plan* plan_;
  Stability stability_;
  std::vector<Run> runs_;
};

}  // namespace

Result run_to_steady_state(Experiment& experiment) {
  const Plan& plan = experiment.plan;
  // A class has a histogram in each batch, which weighs as much as some hundreds of places.
  const auto size = std::ssize(plan.places) + (200 * std::ssize(plan.classes));
  require_between(experiment.options.replications.value_or(1), 1,
                  std::max<std::int64_t>(2, 500'000 / size),
                  "for a model of this size, replications");
  return SteadyRun(experiment).run();
}

}  // namespace tickwise::queueing
