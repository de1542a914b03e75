#include "queueing/stability.hpp"

#include <algorithm>
#include <cmath>

#include "queueing/traffic.hpp"

namespace tickwise::queueing {
namespace {

/// How many standard errors the growth of the backlog at some gates is above zero.
double growth(std::span<const Batch> batches, std::span<const Index> gates) {
  Tally steps;
  for (std::size_t i = 1; i < batches.size(); ++i) {
    double step = 0;
    for (const Index gate : gates) {
      step += batches[i].backlog[gate] - batches[i - 1].backlog[gate];
    }
    steps.add(step);
  }
  return batches.size() < 16
             ? 0
             : steps.mean() / std::sqrt(std::max(steps.variance(), 1.0) / steps.weight());
}

/// Over the second half of the run.
bool is_saturated(const StationPlan& station, std::span<const Batch> batches) {
  double busy = 0;
  double available = 0;
  for (const Batch& batch : batches.subspan(batches.size() / 2)) {
    available += server_time(station, batch);
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      busy += batch.places[place].area - batch.places[place].waiting_area;
    }
  }
  return available > 0 && busy > 0.9999 * available;
}

bool is_clockwork(const Plan& plan) {
  const auto source_varies = [](const SourcePlan& it) {
    return it.arrivals->gaps.variance() > 0 || it.batch.outcomes().size() > 1;
  };
  const auto place_varies = [](const Place& it) {
    return (it.service != nullptr && it.service->variance() > 0) || it.choice.outcomes().size() > 1;
  };
  return std::ranges::none_of(plan.sources, source_varies) &&
         std::ranges::none_of(plan.places, place_varies);
}

void spoil(Row& row, bool is_bounded) {
  for (Estimate Row::* const figure :
       {&Row::response_time, &Row::waiting_time, &Row::response_time_p50, &Row::response_time_p95,
        &Row::response_time_p99}) {
    row.*figure = {kNever};
  }
  if (!is_bounded) {
    row.jobs = {kNever};
  }
}

}  // namespace

Stability::Stability(const Plan& plan) : plan_(&plan), loads_(plan.stations.size()) {
  // What a schedule that does not repeat comes to in the end says nothing about the time simulated.
  if (plan.sources.empty() ||
      std::ranges::any_of(plan.schedules(), [](const Schedule* it) { return !it->period(); })) {
    return;
  }
  std::vector<double> arrivals(plan.places.size());
  for (const SourcePlan& source : plan.sources) {
    arrivals[source.place] += source.arrivals->gaps.ends() ? 0 : source.rate;
  }
  const auto is_certain = [&](Index index) {
    const Place& place = plan.places[index];
    const bool is_fixed = place.policy == kNone ||
                          plan.policies[place.policy].first->rule == Policy::Rule::round_robin;
    return is_fixed && !place.is_closed && place.kind != NodeKind::join && !plan.can_lose(place);
  };
  const std::vector<double> flows = solve_traffic(plan, {arrivals}, is_certain).front();
  const double margin = is_clockwork(plan) ? 1 - 1e-9 : 1 + 1e-9;  // only clockwork keeps up at 1
  for (Index index = 0; index < plan.places.size(); ++index) {
    const Place& place = plan.places[index];
    if (place.station != kNone && !plan.can_lose(place) && flows[index] > 0) {
      loads_[place.station] += margin * flows[index] * place.mean_service /
                               service_capacity(plan.stations[place.station]);
    }
  }
}

std::vector<Index> Stability::overloaded(std::span<const Batch> batches) const {
  // An overloaded station passes on less than the loads behind it assume, so the run has a say.
  std::vector<Index> found;
  for (Index station = 0; station < loads_.size(); ++station) {
    if (loads_[station] >= 1 && is_saturated(plan_->stations[station], batches)) {
      found.push_back(station);
    }
  }
  const auto highest = std::ranges::max_element(loads_);
  if (found.empty() && highest != loads_.end() && *highest >= 1) {
    found.push_back(static_cast<Index>(highest - loads_.begin()));
  }
  return found;
}

bool Stability::can_grow(const StationPlan& station) const {
  const auto is_unlimited = [&](const Place& it) {
    return it.patience == nullptr && (it.balking == nullptr || it.balking->back() < 1) &&
           !plan_->region_limit(it);
  };
  // A delay station fills for as long as its delay, which is no sign.
  return (station.capacity != kNone || station.servers != kNone) &&
         std::ranges::any_of(plan_->places_of(station), is_unlimited);
}

std::vector<Index> Stability::crowded(const Batch& last) const {
  std::vector<Index> gates;
  for (Index gate = 0; gate < last.backlog.size(); ++gate) {
    double usual = 0;
    if (gate < loads_.size()) {
      const StationPlan& station = plan_->stations[gate];
      usual = station.capacity == kNone ? 2.0 * station.servers : station.capacity;
    }
    if (last.backlog[gate] > 20 + usual &&
        (gate >= loads_.size() || can_grow(plan_->stations[gate]))) {
      gates.push_back(gate);
    }
  }
  return gates;
}

std::vector<Index> Stability::unstable_gates(std::span<const Batch> batches) const {
  std::vector<Index> found = overloaded(batches);
  if (!plan_->schedules().empty()) {
    return found;
  }
  const std::vector<Index> candidates = crowded(batches.back());
  const double threshold = growth(batches, candidates) > 5 ? 2.5 : 5;
  for (const Index& gate : candidates) {
    if ((growth(batches, {&gate, 1}) > threshold ||
         batches.back().backlog[gate] > kMaxJobs / 4.0) &&
        std::ranges::count(found, gate) == 0) {
      found.push_back(gate);
    }
  }
  std::ranges::sort(found);
  return found;
}

bool Stability::is_in_doubt(std::span<const Batch> batches) const {
  return std::ranges::any_of(crowded(batches.back()), [&](Index gate) {
    if (gate >= loads_.size() || !is_saturated(plan_->stations[gate], batches)) {
      return false;
    }
    // Closed jobs can keep a station busy for ever.
    const std::span late = batches.subspan(batches.size() / 2);
    return std::ranges::all_of(late, [&](const Batch& it) { return it.backlog[gate] > 0; }) &&
           (std::ranges::none_of(plan_->places_of(plan_->stations[gate]), &Place::is_closed) ||
            growth(batches, {&gate, 1}) > 2);
  });
}

std::vector<Index> Stability::spoiled_places(Index gate, const Batch& last) const {
  if (gate >= plan_->stations.size()) {
    return plan_->places_where([&](const Place& it) {
      return it.region == gate - plan_->stations.size() && plan_->region_limit(it) &&
             !plan_->can_lose(it);
    });
  }
  // A class keeps a finite queue if it ranks ahead of the last that is still served, or if it has a
  // share of its own and does not fill it.
  const StationPlan& station = plan_->stations[gate];
  const bool has_shares = station.discipline.sharing == Discipline::Sharing::by_class_weight;
  double last_served = -kNever;
  double longest = 0;
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    longest = std::max(longest, last.places[place].area);
    if (last.places[place].finished > 0) {
      last_served = std::max(last_served, plan_->places[place].rank);
    }
  }
  std::vector<Index> spoiled;
  for (Index index = station.first_place; index < station.end_place(); ++index) {
    const Place& place = plan_->places[index];
    const bool is_sheltered =
        place.rank < last_served || (has_shares && last.places[index].area < 0.01 * longest);
    if (!is_sheltered && place.patience == nullptr && last.places[index].area > 0) {
      spoiled.push_back(index);
    }
  }
  return spoiled;
}

void Stability::name(const std::vector<Index>& gates, Result& result) const {
  for (const Index gate : gates) {
    result.unstable.push_back(plan_->gate_name(gate));
    result.converged = false;
  }
}

void Stability::mark(const std::vector<Index>& gates, std::span<const Batch> batches,
                     Result& result) const {
  name(gates, result);
  const Batch& last = batches.back();
  std::vector<Index> spoiled;
  for (const Index gate : gates) {
    for (const Index place : spoiled_places(gate, last)) {
      spoiled.push_back(place);
      if (gate < loads_.size() && plan_->stations[gate].capacity == kNone &&
          !plan_->region_limit(plan_->places[place])) {
        // Each station before this one has a row for all classes too.
        spoil(result.stations[place + gate], plan_->places[place].is_closed);
        spoil(result.stations[plan_->stations[gate].end_place() + gate], /*is_bounded=*/false);
      }
    }
  }
  const bool has_quorum = std::ranges::any_of(plan_->network.nodes(),
                                              [](const Node& it) { return it.quorum.has_value(); });
  const std::vector<bool> leads_there = plan_->leading_to(std::move(spoiled));
  for (Index index = 0; index < plan_->classes.size(); ++index) {
    const ClassPlan& it = plan_->classes[index];
    const auto gets_there = [&](Index place) { return leads_there[place]; };
    const auto is_own = [&](const Place& place) { return place.job_class == index; };
    // A job with a quorum need not wait for the branch that is unstable.
    const bool escapes = has_quorum && last.classes[index].area < 20 * (last.end - last.start);
    if (!gates.empty() && !escapes &&
        std::ranges::any_of(it.entries.empty() ? plan_->places_where(is_own) : it.entries,
                            gets_there)) {
      spoil(result.classes[index], it.home != kNone);
      result.response_times[index] = {};
    }
  }
}

}  // namespace tickwise::queueing
