#include "queueing/gates.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/formatted.hpp"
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
  std::list<Waiting>& line = state.waiting[gate];
  if (!line.empty() && line.back().move == move) {
    ++line.back().count;
  } else {
    line.push_back({move});
  }
  if (gate >= present_.size()) {
    ++state.outside[row_of(gate) + plan_->places[move.to].job_class];
  }
}

std::list<Waiting>::iterator Gates::first_with_room(Index gate) {
  std::list<Waiting>& line = state.waiting[gate];
  if (gate < present_.size()) {
    return has_room(gate, 0) ? line.begin() : line.end();
  }
  Index unseen = 0;
  for (Index job_class = 0; job_class < width_ - 1; ++job_class) {
    unseen += has_room(gate, job_class) ? state.outside[row_of(gate) + job_class] : 0;
  }
  // From both ends, since a class at its own limit may have a long backlog at the front.
  const auto fits = [&](const Waiting& it) {
    return has_room(gate, plan_->places[it.move.to].job_class);
  };
  auto back = line.end();
  for (auto front = line.begin(); unseen > 0; ++front) {
    if (fits(*front)) {
      return front;
    }
    --back;
    unseen -= fits(*back) ? back->count : 0;
  }
  return back;
}

std::optional<Move> Gates::take_waiting(Index gate) {
  std::list<Waiting>& line = state.waiting[gate];
  const auto first = first_with_room(gate);
  if (first == line.end()) {
    return std::nullopt;
  }
  const Move move = first->move;
  if (--first->count == 0) {
    const auto next = line.erase(first);
    if (next != line.begin() && next != line.end() && std::prev(next)->move == next->move) {
      std::prev(next)->count += next->count;
      line.erase(next);
    }
  }
  if (gate >= present_.size()) {
    --state.outside[row_of(gate) + plan_->places[move.to].job_class];
  }
  return move;
}

void Gates::require_no_deadlock(const std::vector<bool>& is_active, double now) const {
  std::vector<bool> is_stuck(present_.size());
  std::vector<Index> moving;
  for (Index station = 0; station < present_.size(); ++station) {
    is_stuck[station] = !has_room(station, 0) && !is_active[station];
    if (!is_stuck[station]) {
      moving.push_back(station);
    }
  }
  while (!moving.empty()) {  // a station that waits for one that moves will move too
    const Index station = moving.back();
    moving.pop_back();
    for (const auto& [move, count] : state.waiting[station]) {
      if (move.held != kNone && is_stuck[plan_->places[move.held].station]) {
        moving.push_back(plan_->places[move.held].station);
        is_stuck[moving.back()] = false;
      }
    }
  }
  std::vector<std::string> waits;
  for (Index station = 0; station < present_.size(); ++station) {
    for (const auto& [move, count] : state.waiting[station]) {
      if (move.held != kNone && is_stuck[plan_->places[move.held].station] && waits.size() < 10) {
        waits.push_back(formatted("{} waits for room at \"{}\"", plan_->describe(move.held),
                                  plan_->stations[station].node->name));
      }
    }
  }
  if (!waits.empty()) {
    throw DeadlockError(formatted(
        "deadlock {}: {}", now < kNever ? "by " + to_string(Duration{now}) : "in the long run",
        fmt::join(waits, "; ")));
  }
}

}  // namespace tickwise::queueing
