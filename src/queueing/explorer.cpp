#include "queueing/explorer.hpp"

#include <algorithm>

#include "core/formatted.hpp"

namespace tickwise::queueing {
namespace {

bool can_wait_for_room(const Plan& plan) {
  return std::ranges::any_of(plan.places, [&](const Place& it) {
    return it.region != kNone ||
           (it.station != kNone && plan.stations[it.station].capacity != kNone &&
            (it.is_closed || it.node->when_full != Overflow::drop));
  });
}

const Phases& phases_of(const SourcePlan& source) { return *source.arrivals->gaps.phases(); }

const Plan* checked(const Plan* plan) {
  plan->require_jobs();
  if (const std::optional<std::string> obstacle = chain_obstacle(*plan)) {
    refuse("the model is not a finite Markov chain: {}", *obstacle);
  }
  return plan;
}

}  // namespace

Explorer::Explorer(const Plan& plan, std::int64_t max_states, const Progress& progress)
    : plan_(checked(&plan)),
      stations_(plan),
      present_(plan.stations.size()),
      circulation_(*this, plan, present_, {}, {}),
      has_gates_(can_wait_for_room(plan)),
      index_(plan.stations.size() + plan.sources.size() + std::size_t{has_gates_}) {
  require_between(max_states, 1, 100'000'000, "max_states");
  const double estimate = estimate_states(plan);
  // A state of a large network takes the room of several.
  const auto limit =
      static_cast<double>(max_states) * std::min(1.0, 32.0 / count_of(plan.stations));
  // The estimate can be far too high, as where jobs never overtake, so it gets a short trial.
  const double trial = estimate > 3 * limit ? std::min(limit, 20'000.0) : limit;
  const auto refuse_size = [&] {
    refuse(
        "the chain has {} states, and the limit is {:.0f}; simulate instead, or raise max_states=",
        estimate > limit ? formatted("about {:.2g}", estimate) : formatted("over {:.0f}", limit),
        limit);
  };
  double population = 0;
  for (const auto& entry : plan.initial) {
    population += static_cast<double>(entry.second);
  }
  if (population > trial && estimate > limit) {
    refuse_size();
  }
  const Poll poll = throttled([&] {
    if (progress) {
      progress(index_.size());
    }
  });
  find_initial_states(poll);
  for (Index state = 0; state < index_.size();) {
    for (const Index end = std::min(index_.size(), state + 16); state < end; ++state) {
      expand(state);
    }
    add_rows();
    if (index_.size() > trial || generator.values.size() > 2'000'000'000) {
      refuse_size();
    }
    poll();
  }
  initial.resize(index_.size());
}

void Explorer::load(std::span<const Index> row) {
  row_.assign(row.begin(), row.end());
  for (Index station = 0; station < present_.size(); ++station) {
    present_[station] = stations_.present(row[station]);
  }
  if (has_gates_) {
    circulation_.gates.state = *gate_states_[row.back()];
  }
}

void Explorer::save_gates() {
  if (!has_gates_) {
    return;
  }
  const GateState& state = circulation_.gates.state;
  const auto [entry, is_new] = gate_numbers_.try_emplace(state, gate_states_.size());
  if (is_new) {
    gate_states_.push_back(&entry->first);
  }
  row_.back() = entry->second;
}

void Explorer::find_initial_states(const Poll& poll) {
  row_.resize(present_.size() + plan_->sources.size() + std::size_t{has_gates_});
  for (Index station = 0; station < present_.size(); ++station) {
    row_[station] = station;
  }
  save_gates();
  std::map<std::vector<Index>, double> odds{{row_, 1}};
  const auto apply = [&](auto change) {
    for (const auto& entry : std::exchange(odds, {})) {
      poll();
      route_dice.for_each_outcome([&] {
        load(entry.first);
        change();
        save_gates();
        odds[row_] += entry.second * route_dice.probability();
      });
    }
  };
  for (const auto& entry : plan_->initial) {
    for (std::int64_t job = 0; job < entry.second; ++job) {
      apply([&] { circulation_.admit(0, entry.first); });
    }
  }
  for (Index source = 0; source < plan_->sources.size(); ++source) {
    apply([&] {
      row_[present_.size() + source] = draw(route_dice, phases_of(plan_->sources[source]).first);
    });
  }
  for (const auto& [row, probability] : odds) {
    index_.number_of(row, index_.hash_of(row));
    initial.push_back(probability);
  }
}

void Explorer::end(const Move& move, bool lost) {
  const Place& place = plan_->places[move.to];
  if (!lost) {
    notes_.emplace_back(move.to, &Rates::finished);
  } else if (!move.is_new) {
    notes_.emplace_back(move.to, &Rates::lost_late);
  }
  if (place.is_closed) {
    circulation_.send({0, plan_->classes[place.job_class].restart});
  }
}

template <class Step>
[[gnu::always_inline]] inline void Explorer::add_steps(Index state, double rate, Step step) {
  route_dice.for_each_outcome([&] {
    for (std::size_t i = 0; i < row_.size(); ++i) {
      row_[i] = source_row_[i];
    }
    for (std::size_t i = 0; i < present_.size(); ++i) {
      present_[i] = source_present_[i];
    }
    if (has_gates_) {
      circulation_.gates.state = *gate_states_[row_.back()];
    }
    notes_.clear();
    step();
    save_gates();
    const double flow = rate * route_dice.probability();
    for (const Index part : row_) {
      found_rows_.push_back(part);
    }
    found_.push_back({flow, index_.hash_of(row_)});
    for (const auto& [place, figure] : notes_) {
      rewards_.push_back({state, place, figure, flow});
    }
  });
}

void Explorer::add_arrivals(Index state, Index index) {
  const SourcePlan& source = plan_->sources[index];
  const Phases& phases = phases_of(source);
  const std::size_t column = present_.size() + index;
  add_steps(state, phases.rates[source_row_[column]], [&] {
    const Index next = draw(route_dice, phases.next[row_[column]]);
    row_[column] = next % count_of(phases.rates);
    if (next < phases.rates.size()) {
      return;
    }
    if (!source.arrivals->gaps.is_correlated()) {
      row_[column] = draw(route_dice, phases.first);
    }
    for (Index jobs = draw(route_dice, source.batch); jobs > 0; --jobs) {
      circulation_.admit(0, source.place);
    }
  });
}

void Explorer::expand(Index state) {
  using Kind = StationStates::Event::Kind;
  load(index_.row(state));
  source_row_ = row_;
  source_present_ = present_;
  for (Index station = 0; station < present_.size(); ++station) {
    for (const StationStates::Event& event : stations_.events(source_row_[station])) {
      add_steps(state, event.rate, [&] {
        row_[station] = event.next;
        if (event.kind == Kind::finish) {
          circulation_.pass_on(0, event.place);
        } else if (event.kind == Kind::abandon) {
          --present_[station];
          circulation_.abandon(0, event.place);
        }
      });
    }
  }
  for (Index source = 0; source < plan_->sources.size(); ++source) {
    add_arrivals(state, source);
  }
  found_ends_.push_back(found_.size());
}

void Explorer::add_rows() {
  std::size_t step = 0;
  for (const std::size_t end : found_ends_) {
    const auto own = static_cast<int>(generator.size());
    double leaving = 0;
    entries_.clear();
    for (; step < end; ++step) {
      const auto row = std::span(found_rows_).subspan(step * row_.size(), row_.size());
      const auto target = static_cast<int>(index_.number_of(row, found_[step].hash));
      if (target != own) {
        entries_.emplace_back(target, found_[step].rate);
        leaving += found_[step].rate;
      }
    }
    entries_.emplace_back(own, -leaving);
    std::ranges::sort(entries_, {}, &std::pair<int, double>::first);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (i > 0 && entries_[i].first == entries_[i - 1].first) {
        generator.values.back() += entries_[i].second;
      } else {
        generator.columns.push_back(entries_[i].first);
        generator.values.push_back(entries_[i].second);
      }
    }
    generator.starts.push_back(static_cast<int>(generator.values.size()));
  }
  found_rows_.clear();
  found_.clear();
  found_ends_.clear();
}

void Explorer::add_station_means(Index state, double probability, Solution& solution) {
  using Kind = StationStates::Event::Kind;
  for (const StationStates::Event& event : stations_.events(state)) {
    Rates& rates = solution.places[event.place];
    rates.finished += event.kind == Kind::finish ? probability * event.rate : 0;
    rates.abandoned += event.kind == Kind::abandon ? probability * event.rate : 0;
  }
  Index place = plan_->stations[stations_.station_of(state)].first_place;
  for (const StationStates::Load& load : stations_.loads(state)) {
    solution.places[place].jobs += probability * load.jobs;
    solution.places[place++].busy += probability * load.busy;
  }
}

Solution Explorer::means(const std::vector<double>& probabilities) {
  std::vector<double> of_stations(stations_.size());
  std::vector<double> of_gates(gate_states_.size());
  for (Index state = 0; state < index_.size(); ++state) {
    for (const Index part : index_.row(state).first(present_.size())) {
      of_stations[part] += probabilities[state];
    }
    if (has_gates_) {
      of_gates[index_.row(state).back()] += probabilities[state];
    }
  }
  Solution solution{std::vector<Rates>(plan_->places.size()), {}};
  for (Index part = 0; part < of_stations.size(); ++part) {
    if (of_stations[part] != 0) {
      add_station_means(part, of_stations[part], solution);
    }
  }
  for (std::size_t part = 0; part < of_gates.size(); ++part) {
    for (const std::list<Waiting>& line : gate_states_[part]->waiting) {
      for (const auto& [move, count] : line) {
        solution.places[move.to].outside += move.held == kNone ? count * of_gates[part] : 0;
      }
    }
  }
  for (const Reward& reward : rewards_) {
    solution.places[reward.place].*reward.figure += probabilities[reward.state] * reward.rate;
  }
  return solution;
}

std::vector<std::int32_t> Explorer::counts() const {
  const std::size_t classes = plan_->classes.size();
  if (1.0 * index_.size() * count_of(present_) * count_of(plan_->classes) > 2e9) {
    refuse("the counts of {} states would take over 8 GB", index_.size());
  }
  std::vector<std::int32_t> counts(index_.size() * present_.size() * classes);
  for (Index state = 0; state < index_.size(); ++state) {
    for (Index station = 0; station < present_.size(); ++station) {
      Index place = plan_->stations[station].first_place;
      for (const StationStates::Load& load : stations_.loads(index_.row(state)[station])) {
        counts[(((state * present_.size()) + station) * classes) +
               plan_->places[place++].job_class] = static_cast<std::int32_t>(load.jobs);
      }
    }
  }
  return counts;
}

void Explorer::require_no_deadlock(Index state) {
  load(index_.row(state));
  std::vector<bool> is_active(present_.size());
  for (Index station = 0; station < present_.size(); ++station) {
    is_active[station] = !stations_.events(row_[station]).empty();
  }
  circulation_.gates.require_no_deadlock(is_active, kNever);
}

}  // namespace tickwise::queueing
