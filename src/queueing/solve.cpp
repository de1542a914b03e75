#include "tickwise/queueing/solve.hpp"

#include <algorithm>
#include <cmath>

#include "core/formatted.hpp"
#include "queueing/explorer.hpp"
#include "queueing/linear.hpp"
#include "queueing/table.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kMaxResidual = 1e-10;

/// For each class, the share of the jobs at each place that came in as it. A chain does not follow
/// jobs, so that is unknown where open classes merge. Closed jobs that merge are all alike.
std::vector<std::vector<double>> shares_by_reach(const Plan& plan) {
  std::vector<std::vector<double>> shares;
  std::vector<double> sums(plan.places.size());
  for (const ClassPlan& job_class : plan.classes) {
    const std::vector<bool> reached = plan.reached_from(job_class.entries);
    const auto weight =
        static_cast<double>(std::max<std::int64_t>(job_class.description->population, 1));
    std::vector<double>& own = shares.emplace_back(job_class.entries.empty() ? 0 : sums.size());
    for (std::size_t place = 0; place < own.size(); ++place) {
      sums[place] += own[place] = reached[place] ? weight : 0;
    }
  }
  for (std::vector<double>& own : shares) {
    for (std::size_t place = 0; place < own.size(); ++place) {
      if (own[place] > 0) {
        own[place] =
            plan.places[place].is_closed || sums[place] == 1 ? own[place] / sums[place] : kUnknown;
      }
    }
  }
  return shares;
}

Totals end_to_end(const Plan& plan, const ClassPlan& job_class, const std::vector<Rates>& rates,
                  const std::vector<double>& shares) {
  Totals totals;
  double lost_late = 0;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const Place& place = plan.places[index];
    const Rates& it = rates[index];
    const auto part = [&](double value) { return value == 0 ? 0 : shares[index] * value; };
    const bool is_home = place.station != kNone && place.station == job_class.home;
    totals.area += part((is_home && place.is_delay ? 0 : it.jobs) + it.outside);
    totals.finished += part(is_home || place.kind == NodeKind::exit ? it.finished : 0);
    totals.lost += part(it.lost + it.abandoned);
    lost_late += part(it.lost_late);
  }
  if (job_class.home != kNone) {
    totals.finished -= totals.lost;
  }
  // Little's law gives the time of all jobs, which is not that of those that finish.
  totals.response = lost_late == 0 ? totals.area : kUnknown;
  return totals;
}

void add_rows(const Plan& plan, const Solution& solution,
              const std::vector<std::vector<double>>& shares, std::optional<double> time,
              Result& result) {
  // Little's law does not hold at an instant.
  const double per_visit = time ? kUnknown : 1;
  Batch batch{.end = 1};
  for (const Rates& it : solution.places) {
    batch.places.push_back({.finished = it.finished,
                            .response = it.jobs * per_visit,
                            .waiting = (it.jobs - it.busy) * per_visit,
                            .abandoned = it.abandoned,
                            .lost = it.lost,
                            .area = it.jobs,
                            .waiting_area = it.jobs - it.busy});
  }
  for (Index index = 0; index < plan.classes.size(); ++index) {
    const bool is_known = index < solution.shares.size() && !solution.shares[index].empty();
    const bool is_gone = !solution.shares.empty() && !plan.classes[index].description->is_closed();
    batch.classes.push_back(is_gone && !is_known
                                ? Totals{}
                                : end_to_end(plan, plan.classes[index], solution.places,
                                             is_known ? solution.shares[index] : shares[index]));
    batch.classes.back().response *= per_visit;
  }
  Table table(plan, {&batch}, 1, time.value_or(0));
  const std::size_t first = result.stations.size();
  table.add_stations(result);
  table.add_classes(result);
  if (!time) {
    return;
  }
  // At an instant, jobs are lost out of those that arrive, whose rate is not that of departures.
  for (Row& row : std::span(result.stations).subspan(first)) {
    row.loss = {};
  }
  for (Row& row : std::span(result.classes).last(plan.classes.size())) {
    row.loss = {};
  }
}

/// Marks `root` and the unmarked states that it leads to in `steps`. Returns how many those are.
std::size_t mark_from(Index root, const SparseRows& steps, std::vector<bool>& is_marked) {
  is_marked[root] = true;
  std::vector<Index> found{root};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const int next : steps.columns_of(found[i])) {
      if (!is_marked[static_cast<Index>(next)]) {
        is_marked[static_cast<Index>(next)] = true;
        found.push_back(static_cast<Index>(next));
      }
    }
  }
  return found.size();
}

/// The states of the one closed class. Refuses a chain with several, as it has no one steady state.
std::vector<bool> recurrent_states(Explorer& chain, const Balance& balance) {
  std::vector<bool> is_marked(chain.generator.size());
  // Searching backwards, the last search that is needed starts in a closed class.
  Index last = 0;
  for (Index state = 0; state < is_marked.size(); ++state) {
    if (!is_marked[state]) {
      mark_from(last = state, balance.inflow(), is_marked);
    }
  }
  chain.require_no_deadlock(last);
  if (last > 0) {
    is_marked.assign(is_marked.size(), false);
    if (mark_from(last, balance.inflow(), is_marked) < is_marked.size()) {
      refuse("the chain has several steady states, and chance decides which one a run ends up in");
    }
    is_marked.assign(is_marked.size(), false);
    mark_from(last, chain.generator, is_marked);
  }
  return is_marked;
}

void solve_chain(const Plan& plan, const SolveOptions& options, const Poll& poll, Result& result) {
  Explorer chain(plan, options.max_states, options.progress);
  result.counters["states"] = static_cast<std::int64_t>(chain.generator.size());
  const Balance balance(chain.generator);
  const std::vector<std::vector<double>> shares = shares_by_reach(plan);
  double now = 0;
  for (const double time : options.times) {
    balance.evolve(chain.initial, time - std::exchange(now, time), poll);
    add_rows(plan, chain.means(chain.initial), shares, time, result);
  }
  if (!options.times.empty()) {
    return;
  }
  const std::vector<bool> is_recurrent = recurrent_states(chain, balance);
  chain.generator = {};
  std::vector<double> probabilities(is_recurrent.begin(), is_recurrent.end());
  if (std::ranges::count(is_recurrent, true) > 1) {
    balance.settle(probabilities, poll);
    result.residual = balance.residual(probabilities);
  }
  if (!(result.residual < kMaxResidual)) {
    throw Error(
        formatted("the solver left a residual of {:.2g}, and an exact answer needs {:g}; "
                  "simulate instead",
                  result.residual, kMaxResidual));
  }
  add_rows(plan, chain.means(probabilities), shares, {}, result);
}

std::string_view choose_method(const Plan& plan, const SolveOptions& options) {
  if (options.method.value_or("mva") != "mva" && options.method != "ctmc") {
    refuse("method must be mva or ctmc, got \"{}\"", options.method.value_or(""));
  }
  if (options.method == "ctmc" || (!options.method && !options.times.empty())) {
    return "ctmc";
  }
  const std::optional<std::string> obstacle =
      options.times.empty() ? product_form_obstacle(plan) : "it has no figures for single times";
  if (!obstacle) {
    return "mva";
  }
  if (options.method) {
    refuse("MVA does not apply: {}", *obstacle);
  }
  if (const std::optional<std::string> other = chain_obstacle(plan)) {
    refuse(
        "there is no exact method for this model, so simulate it. It has no product form, since "
        "{}. It is not a finite Markov chain, since {}",
        *obstacle, *other);
  }
  return "ctmc";
}

}  // namespace

Result solve(const Network& network, const SolveOptions& options) {
  const Plan plan(network);
  plan.require_jobs();
  for (std::size_t i = 0; i < options.times.size(); ++i) {
    require_at_least(options.times[i], i == 0 ? 0 : options.times[i - 1], "each of times");
  }
  Result result;
  result.method = choose_method(plan, options);
  const Poll poll = throttled([&] {
    if (options.progress) {
      options.progress(
          result.counters.empty() ? 0 : static_cast<std::uint64_t>(result.counters["states"]));
    }
  });
  if (result.method == "mva") {
    add_rows(plan, solve_product_form(plan, poll), shares_by_reach(plan), {}, result);
  } else {
    solve_chain(plan, options, poll, result);
  }
  result.response_times.clear();
  return result;
}

MarkovChain markov_chain(const Network& network, std::int64_t max_states,
                         const Progress& progress) {
  const Plan plan(network);
  Explorer chain(plan, max_states, progress);
  return {std::move(chain.generator), std::move(chain.initial), chain.counts()};
}

}  // namespace tickwise::queueing
