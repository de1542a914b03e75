#include "queueing/gates.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/require.hpp"

namespace tickwise::queueing {

Gates::Gates(const Plan& plan, std::span<const Index> present)
    : plan_(&plan), present_(present), width_(plan.classes.size() + 1) {
  for (const Region& region : plan.network.regions()) {
    const std::size_t row = limits_.size();
    limits_.resize(row + width_, {kNone, region.when_full});
    limits_.back().capacity = static_cast<Index>(region.capacity.value_or(kNone));
    for (const auto& [name, capacity] : region.class_capacities) {
      limits_[row + plan.class_named(name)].capacity = static_cast<Index>(capacity);
    }
    for (const auto& [name, when_full] : region.class_when_full) {
      limits_[row + plan.class_named(name)].when_full = when_full;
    }
  }
  state.inside.resize(limits_.size());
  state.outside.resize(limits_.size());
  state.waiting.resize(present.size() + plan.network.regions().size());
}

bool Gates::has_room(Index gate, Index job_class) const {
  if (gate < present_.size()) {
    return present_[gate] < plan_->stations[gate].capacity;
  }
  const auto is_below = [&](std::size_t i) { return state.inside[i] < limits_[i].capacity; };
  return is_below(row_of(gate) + job_class) && is_below(row_of(gate) + width_ - 1);
}

Overflow Gates::overflow(Index gate, const Move& move) const {
  const Place& to = plan_->places[move.to];
  if (gate >= present_.size()) {
    return to.is_closed ? Overflow::wait : limits_[row_of(gate) + to.job_class].when_full;
  }
  const Overflow rule = to.node->when_full;
  if (rule == Overflow::wait || (rule == Overflow::drop && !to.is_closed)) {
    return rule;
  }
  if (move.held != kNone) {
    return Overflow::block;
  }
  return move.is_new && !to.is_closed ? Overflow::drop : Overflow::wait;
}

void Gates::count(Index place, int change) {
  const std::size_t row = row_of(of_region(region_of(place)));
  state.inside[row + plan_->places[place].job_class] += static_cast<Index>(change);
  state.inside[row + width_ - 1] += static_cast<Index>(change);
}

void Gates::add_waiting(Index gate, const Move& move) {
  state.waiting[gate].push_back(move);
  if (gate >= present_.size()) {
    ++state.outside[row_of(gate) + plan_->places[move.to].job_class];
  }
}

std::optional<Move> Gates::take_waiting(Index gate) {
  const bool is_region = gate >= present_.size();
  bool any_fits = !is_region && !state.waiting[gate].empty() && has_room(gate, 0);
  for (Index job_class = 0; is_region && !any_fits && job_class < width_ - 1; ++job_class) {
    any_fits = state.outside[row_of(gate) + job_class] > 0 && has_room(gate, job_class);
  }
  if (!any_fits) {
    return std::nullopt;
  }
  const auto first = std::ranges::find_if(state.waiting[gate], [&](const Move& it) {
    return has_room(gate, plan_->places[it.to].job_class);
  });
  const Move move = *first;
  state.waiting[gate].erase(first);
  if (is_region) {
    --state.outside[row_of(gate) + plan_->places[move.to].job_class];
  }
  return move;
}

void Gates::require_no_deadlock(const std::vector<bool>& is_serving, double now) const {
  std::vector<bool> is_stuck(present_.size());
  std::vector<Index> moving;
  for (Index station = 0; station < present_.size(); ++station) {
    const StationPlan& it = plan_->stations[station];
    const auto is_patient = [](const Place& place) { return place.patience == nullptr; };
    is_stuck[station] = !has_room(station, 0) && !is_serving[station] && !it.node->shifts &&
                        std::ranges::all_of(plan_->places_of(it), is_patient);
    if (!is_stuck[station]) {
      moving.push_back(station);
    }
  }
  while (!moving.empty()) {  // a station that waits for one that moves will move too
    const Index station = moving.back();
    moving.pop_back();
    for (const Move& move : state.waiting[station]) {
      if (move.held != kNone && is_stuck[plan_->places[move.held].station]) {
        moving.push_back(plan_->places[move.held].station);
        is_stuck[moving.back()] = false;
      }
    }
  }
  std::vector<std::string> waits;
  for (Index station = 0; station < present_.size(); ++station) {
    for (const Move& move : state.waiting[station]) {
      if (move.held != kNone && is_stuck[plan_->places[move.held].station] && waits.size() < 10) {
        waits.push_back(fmt::format("{} waits for room at \"{}\"", plan_->describe(move.held),
                                    plan_->stations[station].node->name));
      }
    }
  }
  if (!waits.empty()) {
    throw DeadlockError(fmt::format(
        "deadlock {}: {}", now < kNever ? "by " + to_string(Duration{now}) : "in the long run",
        fmt::join(waits, "; ")));
  }
}

}  // namespace tickwise::queueing
