#include "queueing/experiment.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"
#include "queueing/batch_series.hpp"
#include "queueing/markov_servers.hpp"

namespace tickwise::queueing {
namespace {

constexpr std::int64_t kMaxReplications = 10'000;

bool ends(const SourcePlan& source) {
  return source.arrivals->gaps.ends() || (source.arrivals->pace && source.arrivals->pace->ends());
}

const Column& column_named(const std::string& name) {
  const auto* const found = std::ranges::find(kColumns, name, &Column::name);
  if (found == kColumns.end()) {
    refuse("a measure must be a column such as response_time, jobs or loss, got \"{}\"", name);
  }
  return *found;
}

bool selects(const Measure& measure, const Row& row) {
  const bool is_class = row.station.empty();
  const Column& column = column_named(measure.column);
  return (is_class ? column.of_classes : column.of_stations) &&
         measure.job_class.value_or(row.job_class) == row.job_class &&
         (measure.station ? *measure.station == row.station : is_class || !measure.job_class);
}

}  // namespace

Experiment::Experiment(const Network& network, Options given)
    : plan(network), options(std::move(given)) {
  plan.require_jobs();
  check_options();
  choose_length();
  choose_engine();
  if (options.measures.empty()) {
    for (const ClassPlan& job_class : plan.classes) {
      options.measures.push_back({"response_time", {}, job_class.description->name});
    }
  }
}

void Experiment::check_options() const {
  require_positive(options.precision.value_or(1), "precision");
  require_between(options.replications.value_or(1), 1, kMaxReplications, "replications");
  require_between(options.completions.value_or(kMaxReplications), options.replications.value_or(1),
                  1'000'000'000'000'000, "completions");
  require_positive(options.until.value_or(1_s).seconds, "until");
  require_positive(options.tick.value_or(1_s).seconds, "tick");
  require_positive(options.window.value_or(1_s).seconds, "window");
  require_at_least(options.warm_up.value_or(0_s).seconds, 0, "warm_up");
  if (options.window && (options.completions || options.warm_up)) {
    refuse("window= reports every period from time 0, so it takes no completions= or warm_up=");
  }
  if (!options.measures.empty() && !options.precision) {
    refuse("measures= names what precision= applies to, so give that too");
  }
  for (const Measure& measure : options.measures) {
    const Column& column = column_named(measure.column);
    if (measure.station ? !column.of_stations : measure.job_class && !column.of_classes) {
      refuse("a {} has no {}", measure.station ? "station" : "class", measure.column);
    }
    if (measure.station && measure.job_class.value_or("all") != "all") {
      std::ignore =
          plan.station_place(*measure.station, plan.class_named(measure.job_class.value_or("")));
    } else if (measure.station) {
      std::ignore = plan.network.index_of(*measure.station);
    } else if (measure.job_class) {
      std::ignore = plan.class_named(*measure.job_class);
    }
  }
}

void Experiment::choose_length() {
  const std::vector<const Schedule*> schedules = plan.schedules();
  const bool has_length = options.until || options.completions;
  const bool repeats =
      std::ranges::all_of(schedules, [](const Schedule* it) { return it->period().has_value(); });
  const bool has_cycles = std::ranges::any_of(
      plan.initial, [&](const auto& it) { return plan.places[it.first].is_closed; });
  const bool runs_out = !has_cycles && std::ranges::all_of(plan.sources, ends);
  has_steady_state = !options.window && !runs_out && std::ranges::none_of(plan.sources, ends) &&
                     (schedules.empty() || (repeats && !has_length));
  for (const Schedule* const schedule : schedules) {
    period = std::max(period, schedule->period());
  }
  if (has_steady_state && !has_length) {
    options.completions = options.precision ? 2'000'000'000 : 100'000'000;
    options.precision = options.precision.value_or(0.02);
  } else if (!has_length && !runs_out) {
    if (!options.window || !period) {
      refuse("give until=, since {}",
             options.window ? "windows need an end" : "the model changes with time");
    }
    options.until = period;
  }
  if (options.until && options.warm_up >= options.until) {
    refuse("warm_up must be shorter than the run, which ends at {}", to_string(*options.until));
  }
  if (!options.replications) {
    const bool needs_several = !has_steady_state && !options.records && is_random();
    options.replications =
        std::min<std::int64_t>(needs_several ? 10 : 1, options.completions.value_or(10));
  }
}

void Experiment::choose_engine() {
  const std::optional<std::string> against_recursion = recursion_obstacle(plan);
  if (!options.engine) {
    // The kernel draws the same numbers as the recursion, so asking for records changes nothing.
    if (!against_recursion) {
      options.engine = options.records ? "kernel" : "recursion";
    } else {
      options.engine = suits_sampler(plan) ? "ctmc" : "kernel";
    }
  }
  std::optional<std::string> obstacle;
  if (options.engine == "recursion") {
    obstacle = options.records ? "it keeps no records" : against_recursion;
  } else if (options.engine == "ctmc") {
    obstacle = sampler_obstacle(plan);
  } else if (options.engine != "kernel") {
    refuse("engine must be recursion, ctmc or kernel, got \"{}\"", *options.engine);
  }
  if (obstacle) {
    refuse("the {} engine cannot run this model: {}", *options.engine, *obstacle);
  }
  options.tick = options.tick.value_or(
      tick_for(plan, 1e-6, options.until.value_or(Duration::infinite()).seconds));
}

std::unique_ptr<Engine> Experiment::make_engine(std::size_t replication) const {
  const EngineOptions chosen{.seed = {options.seed.value, options.seed.replication + replication},
                             .records = options.records,
                             .tick = options.tick.value_or(1_ns)};
  if (options.engine == "recursion") {
    return make_recursion(plan, chosen);
  }
  return options.engine == "ctmc" ? make_sampler(plan, chosen) : make_kernel_engine(plan, chosen);
}

Stop Experiment::advance(Engine& engine, const Goal& goal, const Poll& poll) {
  const Counters& counters = engine.ledger().counters;
  for (std::int64_t arrived = counters.arrived;;) {
    const std::int64_t before = counters.completions;
    const Stop stop = engine.advance(goal);
    completions_ += counters.completions - before;
    poll();
    if (stop != Stop::paused) {
      return stop;
    }
    arrived = counters.completions > before ? counters.arrived : arrived;
    if (goal.time == kNever && counters.arrived - arrived > 2 * kMaxJobs) {
      refuse("20 million jobs in a row have come and none was served, so the run would never end");
    }
  }
}

void Experiment::warm_up(Engine& engine, const Goal& limit, const Poll& poll) {
  if (const double end = options.warm_up.value_or(0_s).seconds; end > 0) {
    advance(engine, {limit.completions, end}, poll);
    if (engine.ledger().counters.completions >= limit.completions) {
      refuse("the completions ran out at {}, within the warm-up",
             to_string(Duration{engine.now()}));
    }
    engine.close_batch();
  }
}

void Experiment::in_parallel(std::size_t count,
                             const std::function<void(std::size_t, const Poll&)>& task) {
  run_in_parallel(count, options.threads, task, [&] {
    if (options.progress) {
      options.progress(static_cast<std::uint64_t>(completions_.load()));
    }
  });
}

void Experiment::collect(Engine& engine, std::size_t replication, Result& result) const {
  add_counters(result, engine.ledger().counters);
  result.method = options.engine.value_or("");
  ++result.replications;
  result.duration.seconds +=
      (engine.now() - result.duration.seconds) / static_cast<double>(result.replications);
  if (options.records) {
    dynamic_cast<JobEngine&>(engine).add_records(result, static_cast<std::uint32_t>(replication));
  }
}

Goal Experiment::limit_of(std::size_t replication, std::size_t runs) const {
  Goal limit{.time = options.until.value_or(Duration::infinite()).seconds};
  if (options.completions) {
    limit.completions = (*options.completions + static_cast<std::int64_t>(replication)) /
                        static_cast<std::int64_t>(runs);
  }
  return limit;
}

bool Experiment::is_random() const {
  const auto draws = [](const Distribution* it) { return it != nullptr && it->is_random(); };
  const auto source_draws = [&](const SourcePlan& it) {
    return draws(&it.arrivals->gaps) || it.batch.outcomes().size() > 1;
  };
  const auto place_draws = [&](const Place& it) {
    return draws(it.service) || draws(it.patience) || it.balking != nullptr ||
           (it.kind != NodeKind::fork && it.branches.size() > 1) ||
           plan.classes[it.job_class].description->random_priority ||
           (it.station != kNone &&
            plan.stations[it.station].discipline.order == Discipline::Order::random);
  };
  return std::ranges::any_of(plan.sources, source_draws) ||
         std::ranges::any_of(plan.places, place_draws);
}

bool Experiment::measures_stations() const {
  return std::ranges::any_of(options.measures,
                             [](const Measure& it) { return it.station || !it.job_class; });
}

bool Experiment::measures_percentiles() const {
  return std::ranges::any_of(
      options.measures, [](const Measure& it) { return !column_named(it.column).of_stations; });
}

double Experiment::imprecision(const Result& result) const {
  double worst = 0;
  const auto judge = [&](const Measure& measure, const Row& row, bool is_expected) {
    const Estimate& it = row.*column_named(measure.column).field;
    if (!selects(measure, row) || it.half_width == 0 || (std::isnan(it.value) && !is_expected)) {
      return;
    }
    const double ratio = it.half_width / (it.value * options.precision.value_or(kNever));
    worst = std::max(worst, std::isnan(ratio) ? kNever : ratio);
  };
  for (const Measure& measure : options.measures) {
    for (const Row& row : result.stations) {
      judge(measure, row, /*is_expected=*/false);
    }
    for (std::size_t i = 0; i < result.classes.size(); ++i) {
      judge(measure, result.classes[i], has_steady_state && !plan.classes[i].entries.empty());
    }
  }
  return worst;
}

Result simulate(const Network& network, const Options& options) {
  Experiment experiment(network, options);
  return experiment.has_steady_state ? run_to_steady_state(experiment) : run_periods(experiment);
}

}  // namespace tickwise::queueing
