#include <algorithm>
#include <cmath>

#include "core/require.hpp"
#include "queueing/experiment.hpp"
#include "queueing/stability.hpp"
#include "queueing/table.hpp"

namespace tickwise::queueing {
namespace {

/// Of windows times replications times the size of a batch, in places.
constexpr double kMaxSize = 4e7;

struct Run {
  std::unique_ptr<Engine> engine;
  std::vector<Batch> windows;
};

Run run_once(Experiment& experiment, std::size_t index, std::size_t windows, const Poll& poll) {
  const Options& options = experiment.options;
  const auto first_runs = static_cast<std::size_t>(options.replications.value_or(1));
  const Goal limit = experiment.limit_of(index % first_runs, first_runs);
  Run run{experiment.make_engine(index), {}};
  experiment.warm_up(*run.engine, limit, poll);
  while (run.windows.size() < windows) {
    Goal goal = limit;
    if (options.window && run.windows.size() + 1 < windows) {
      goal.time = options.window->seconds * (count_of(run.windows) + 1);
    }
    if (experiment.advance(*run.engine, goal, poll) == Stop::overfull) {
      const std::vector<double> backlog = run.engine->close_batch().backlog;
      const auto gate = static_cast<Index>(std::ranges::max_element(backlog) - backlog.begin());
      refuse("\"{}\" is unstable: the network passed its limit of {} jobs at {}",
             experiment.plan.gate_name(gate), kMaxJobs, to_string(Duration{run.engine->now()}));
    }
    run.windows.push_back(run.engine->close_batch());
  }
  return run;
}

void tabulate(const Experiment& experiment, const std::vector<std::vector<Batch>>& runs,
              Result& result) {
  result.stations.clear();
  result.classes.clear();
  result.response_times.clear();
  for (Index window = 0; window < runs.front().size(); ++window) {
    std::vector<const Batch*> batches(runs.size());
    std::ranges::transform(runs, batches.begin(), [&](const auto& run) { return &run[window]; });
    Table table(experiment.plan, std::move(batches), runs.size(),
                window * experiment.options.window.value_or(0_s).seconds);
    table.add_stations(result);
    table.add_classes(result);
  }
}

}  // namespace

Result run_periods(Experiment& experiment) {
  const Options& options = experiment.options;
  const Plan& plan = experiment.plan;
  if (options.window &&
      !options.until) {  // the arrivals end, so the windows go on until all are out
    double end = 0;
    experiment.in_parallel(1, [&](std::size_t /*index*/, const Poll& poll) {
      const std::unique_ptr<Engine> engine = experiment.make_engine(0);
      experiment.advance(*engine, {}, poll);
      end = engine->now();
    });
    experiment.options.until = (std::floor(end / options.window->seconds) + 1) * *options.window;
  }
  const double windows =
      options.window && options.until
          ? std::ceil(options.until->seconds / options.window->seconds * (1 - 1e-12))
          : 1;
  const double most = std::min(
      1e4, std::floor(kMaxSize /
                      (windows * (count_of(plan.places) + (200.0 * count_of(plan.classes))))));
  auto wanted = static_cast<double>(options.replications.value_or(1));
  if (wanted > most) {
    refuse(
        "{} windows in {} replications are too many for a model of this size; take longer "
        "windows, or fewer replications",
        windows, wanted);
  }

  Result result;
  result.warm_up = options.warm_up.value_or(0_s);
  std::vector<std::vector<Batch>> runs;
  for (;;) {
    while (count_of(runs) < wanted) {  // a few at a time, so that few engines are alive at once
      std::vector<Run> some(
          std::min(static_cast<std::size_t>(wanted) - runs.size(), std::size_t{64}));
      experiment.in_parallel(some.size(), [&](std::size_t index, const Poll& poll) {
        some[index] =
            run_once(experiment, runs.size() + index, static_cast<std::size_t>(windows), poll);
      });
      for (Run& run : some) {
        experiment.collect(*run.engine, runs.size(), result);
        runs.push_back(std::move(run.windows));
      }
    }
    tabulate(experiment, runs, result);
    const double imprecision =
        options.precision && experiment.is_random() ? experiment.imprecision(result) : 0;
    result.converged = imprecision <= 1;
    if (result.converged || wanted == most || options.completions ||
        result.counters["completions"] > 1'000'000'000) {
      // The figures of a window stand even if the queue grows from each to the next.
      const Stability stability(plan);
      const std::vector<Index> unstable = stability.overloaded(runs.front());
      options.window ? stability.name(unstable, result)
                     : stability.mark(unstable, runs.front(), result);
      return result;
    }
    wanted = std::min(most, std::ceil(wanted * std::clamp(imprecision * imprecision, 1.25, 4.0)));
  }
}

}  // namespace tickwise::queueing
