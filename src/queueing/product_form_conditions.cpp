// The conditions of the BCMP theorem (Baskett, Chandy, Muntz and Palacios, 1975).

#include <algorithm>

#include "core/formatted.hpp"
#include "queueing/exact.hpp"

namespace tickwise::queueing {
namespace {

const char* obstacle_at(const Place& place) {
  if (place.kind == NodeKind::fork || place.policy != kNone) {
    return place.policy == kNone ? "forks" : "is routed by a policy";
  }
  if (place.region != kNone) {
    return "is in a region";
  }
  if (place.patience != nullptr || place.balking != nullptr) {
    return "balks or gives up";
  }
  return place.service != nullptr && place.service->is_correlated()
             ? "has service times that depend on each other"
             : nullptr;
}

const char* obstacle_at(const Plan& plan, const StationPlan& station) {
  std::vector<const Place*> visited;
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    if (plan.is_reached[place]) {
      visited.push_back(&plan.places[place]);
    }
  }
  const auto all = [&](auto test) { return std::ranges::all_of(visited, test); };
  const Discipline& discipline = station.discipline;
  if (visited.empty()) {
    return nullptr;
  }
  if (station.capacity != kNone) {
    return "has a capacity";
  }
  if (station.node->shifts || station.has_unequal_speeds()) {
    return "has servers of unequal speeds or with a schedule";
  }
  if (discipline.sharing == Discipline::Sharing::delay && station.node->load_speeds.size() > 1) {
    return "is a delay with load speeds";
  }
  if (discipline.is_weighted() &&
      (discipline.sharing == Discipline::Sharing::by_class_weight
           ? visited.size() > 1
           : !all([&](const Place* it) { return it->weight == visited.front()->weight; }))) {
    return "shares its servers unequally";
  }
  if (discipline.sharing != Discipline::Sharing::none ||
      (discipline.name == "preemptive_lcfs" && station.servers == 1)) {
    return nullptr;
  }
  const auto ranks_alike = [&](const Place* it) {
    return it->rank == visited.front()->rank &&
           (discipline.rank != Discipline::Rank::priority ||
            !plan.classes[it->job_class].description->random_priority);
  };
  if (discipline.ranks_by_size() || !all(ranks_alike)) {
    return "ranks its jobs";
  }
  const auto serves_alike = [&](const Place* it) {
    return it->service->is_exponential() &&
           std::abs((it->mean_service / visited.front()->mean_service) - 1) < 1e-12;
  };
  return all(serves_alike) ? nullptr
                           : "has a line, but not one exponential service for all classes";
}

}  // namespace

std::optional<std::string> product_form_obstacle(const Plan& plan) {
  for (Index place = 0; place < plan.places.size(); ++place) {
    if (const char* const obstacle = obstacle_at(plan.places[place]);
        obstacle != nullptr && plan.is_reached[place]) {
      return formatted("{} {}", plan.describe(place), obstacle);
    }
  }
  for (const StationPlan& station : plan.stations) {
    if (const char* const obstacle = obstacle_at(plan, station)) {
      return formatted("station \"{}\" {}", station.node->name, obstacle);
    }
  }
  for (const SourcePlan& source : plan.sources) {
    if (!source.arrivals->gaps.is_exponential() || source.arrivals->pace ||
        source.batch.outcomes().back().value > 1) {
      return formatted("the arrivals of {} are not steady, single and Poisson",
                       plan.describe(source.place));
    }
  }
  for (const auto& [place, jobs] : plan.initial) {
    const bool is_closed = plan.places[place].is_closed;
    // Whatever can follow the place must lead back to it.
    if (is_closed && !std::ranges::equal(plan.reached_from({place}), plan.leading_to({place}),
                                         std::less_equal{})) {
      return formatted("the jobs of {} may never come back there", plan.describe(place));
    }
  }
  return std::nullopt;
}

}  // namespace tickwise::queueing
