#include "queueing/stability.hpp"

#include <algorithm>
#include <cmath>

#include "queueing/traffic.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kFull = 1 - 1e-9;

/// How many standard errors the growth of a backlog is above zero.
template <class Backlog>
double growth(std::span<const Batch> batches, Backlog backlog) {
  Tally steps;
  for (std::size_t i = 1; i < batches.size(); ++i) {
    steps.add(backlog(batches[i]) - backlog(batches[i - 1]));
  }
  return steps.mean() / std::sqrt(std::max(steps.variance(), 1.0) / steps.weight());
}

bool is_saturated(const StationPlan& station, const Batch& batch) {
  double busy = 0;
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    busy += batch.places[place].area - batch.places[place].waiting_area;
  }
  return busy > 0.97 * station.servers * (batch.end - batch.start);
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
  if (plan.sources.empty()) {
    return;
  }
  std::vector<double> arrivals(plan.places.size());
  for (const SourcePlan& source : plan.sources) {
    arrivals[source.place] += source.arrivals->gaps.ends() ? 0 : source.rate;
  }
  const auto is_certain = [&](Index index) {
    const Place& place = plan.places[index];
    return !place.is_closed && place.policy == kNone && place.kind != NodeKind::join &&
           !plan.can_lose(place);
  };
  const std::vector<double> flows = solve_traffic(plan, {arrivals}, is_certain).front();
  const auto varies = [](const Distribution& it) { return it.variance() > 0; };
  const bool is_clockwork =
      std::ranges::none_of(
          plan.sources,
          [&](auto& it) { return varies(it.arrivals->gaps) || it.batch.outcomes().size() > 1; }) &&
      std::ranges::none_of(plan.places, [&](const Place& it) {
        return (it.service != nullptr && varies(*it.service)) || it.choice.outcomes().size() > 1;
      });
  for (Index index = 0; index < plan.places.size(); ++index) {
    const Place& place = plan.places[index];
    if (place.station != kNone && !plan.can_lose(place) && flows[index] > 0) {
      // With nothing random, a load of exactly 1 keeps up.
      loads_[place.station] += flows[index] * place.mean_service * (is_clockwork ? 1 - 2e-9 : 1) /
                               service_capacity(plan.stations[place.station]);
    }
  }
}

bool Stability::can_grow(Index gate) const {
  if (gate >= plan_->stations.size()) {
    return true;
  }
  const StationPlan& station = plan_->stations[gate];
  const auto always_stays = [&](const Place& it) {
    const bool is_limited =
        it.patience != nullptr || (it.balking != nullptr && it.balking->back() >= 1);
    return !it.is_closed && !is_limited;
  };
  // A delay station fills for as long as its delay, and behind a full station that is no sign.
  return (station.capacity == kNone ? station.servers != kNone
                                    : station.node->when_full != Overflow::drop) &&
         std::ranges::any_of(plan_->places_of(station), always_stays);
}

std::vector<Index> Stability::unstable_gates(std::span<const Batch> batches) const {
  const Batch& last = batches.back();
  std::vector<Index> candidates;  // those with far more jobs than servers
  for (Index gate = 0; gate < last.backlog.size(); ++gate) {
    const StationPlan* const station = gate < loads_.size() ? &plan_->stations[gate] : nullptr;
    const double held = station == nullptr ? 0 : std::min(station->capacity, station->servers);
    if (last.backlog[gate] > 20 + (2 * held) && can_grow(gate)) {
      candidates.push_back(gate);
    }
  }
  const bool all_grow = batches.size() >= 16 && growth(batches, [&](const Batch& batch) {
                                                  double total = 0;
                                                  for (const Index gate : candidates) {
                                                    total += batch.backlog[gate];
                                                  }
                                                  return total;
                                                }) > 5;
  std::vector<Index> found;
  for (const Index gate : candidates) {
    const double own = growth(batches, [&](const Batch& it) { return it.backlog[gate]; });
    if ((batches.size() >= 16 && own > (all_grow ? 2.5 : 5)) ||
        last.backlog[gate] > kMaxJobs / 4.0) {
      found.push_back(gate);
    }
  }
  // An overloaded station passes on less than the loads behind it assume.
  const double highest = loads_.empty() ? 0 : std::ranges::max(loads_);
  for (Index station = 0; station < loads_.size(); ++station) {
    if (loads_[station] >= kFull && std::ranges::count(found, station) == 0 &&
        (is_saturated(plan_->stations[station], last) ||
         (found.empty() && loads_[station] == highest))) {
      found.push_back(station);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Index> Stability::spoiled_places(Index gate, const Batch& last) const {
  if (gate >= plan_->stations.size()) {
    return plan_->places_where([&](const Place& it) {
      return it.region == gate - plan_->stations.size() && !plan_->can_lose(it);
    });
  }
  // Where classes are ranked, those ahead of the last that is still served have finite queues.
  const StationPlan& station = plan_->stations[gate];
  double last_served = -kNever;
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    if (last.places[place].finished > 0) {
      last_served = std::max(last_served, plan_->places[place].rank);
    }
  }
  std::vector<Index> spoiled;
  for (Index index = station.first_place; index < station.end_place(); ++index) {
    const Place& place = plan_->places[index];
    if (place.rank >= last_served && place.patience == nullptr && plan_->is_reached[index]) {
      spoiled.push_back(index);
    }
  }
  return spoiled;
}

void Stability::mark(const std::vector<Index>& gates, std::span<const Batch> batches,
                     Result& result) const {
  std::vector<Index> spoiled;
  for (const Index gate : gates) {
    const bool is_station = gate < plan_->stations.size();
    result.unstable.push_back(plan_->gate_name(gate));
    for (const Index place : spoiled_places(gate, batches.back())) {
      spoiled.push_back(place);
      if (is_station && plan_->stations[gate].capacity == kNone) {
        // Each station before this one has a row for all classes too.
        spoil(result.stations[place + gate], plan_->places[place].is_closed);
        spoil(result.stations[plan_->stations[gate].end_place() + gate], /*is_bounded=*/false);
      }
    }
  }
  const std::vector<bool> leads_there = plan_->leading_to(std::move(spoiled));
  for (Index job_class = 0; job_class < plan_->classes.size(); ++job_class) {
    const ClassPlan& it = plan_->classes[job_class];
    if (std::ranges::any_of(it.entries, [&](Index entry) { return leads_there[entry]; })) {
      spoil(result.classes[job_class], it.home != kNone);
      result.response_times[job_class] = {};
    }
  }
}

}  // namespace tickwise::queueing
