#pragma once

#include <vector>

#include "queueing/dispatcher.hpp"
#include "queueing/gates.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::queueing {

/// Moves jobs between stations: routing, limits, blocking and balking. It knows a job only by its
/// number, and leaves all else to a `World`, which is `JobFlow` in a simulation and `Explorer` in
/// the solver:
///
///     enter(job, place)   leave(job, place)   hold(job, place)   turn_away(job, place)
///     end(move, outcome)  fork(move)          join(move)         route_dice, station_dice()
///
/// The last two, and `end`, may pass further moves to `send`.
template <class World>
class Circulation {
 public:
  /// `present` is by station and `seen` by place. Both stay current.
  Circulation(World& world, const Plan& plan, std::span<const Index> present,
              std::span<const Totals> seen, Seed seed)
      : gates(plan, present),
        world_(&world),
        plan_(&plan),
        places_(plan.places),
        present_(present),
        is_waking_(gates.state.waiting.size()) {
    for (Index policy = 0; policy < plan.policies.size(); ++policy) {
      dispatchers_.emplace_back(plan, policy, present, seen, seed);
    }
  }

  /// A job comes from outside, or is there at time 0.
  [[gnu::always_inline]] void admit(JobId job, Index place) {
    if (places_[place].is_plain) {
      world_->enter(job, place);
    } else {
      run({.job = job, .to = place, .is_new = true});
    }
  }

  /// A job has finished its service.
  [[gnu::always_inline]] void pass_on(JobId job, Index from) {
    const Index to = route(from);
    if (places_[from].is_plain && places_[to].is_plain) {
      world_->leave(job, from);
      world_->enter(job, to);
    } else if (places_[from].is_plain && places_[to].kind == NodeKind::exit) {
      world_->leave(job, from);
      world_->end({job, to}, /*lost=*/false);
      if (!agenda_.empty()) {
        run_agenda();
      }
    } else {
      run({.job = job, .to = to, .held = from, .slot = slot_at(from)});
    }
  }

  /// A job has given up, and is out of its station.
  void abandon(JobId job, Index place) {
    note_room(places_[place].station);
    run({.job = job, .to = place, .slot = slot_at(place), .is_doomed = true});
  }

  /// The move happens once the present one is over.
  void send(const Move& move) { agenda_.push({move}); }

  [[gnu::always_inline]] Index route(Index from) {
    const Place& place = places_[from];
    if (place.next != kNone) {
      return place.next;
    }
    auto& chance = world_->route_dice[from];
    return place.policy == kNone ? draw(chance, place.choice)
                                 : dispatchers_[place.policy].choose(chance);
  }

  Gates gates;

 private:
  /// A move, or else a gate where room has come free.
  struct Task {
    Move move;
    Index gate = kNone;
  };

  [[nodiscard]] Index slot_at(Index place) const {
    return places_[place].region == kNone ? kNone : place;
  }

  [[gnu::noinline]] void run(const Move& first) {
    proceed(first);
    if (!agenda_.empty()) {
      run_agenda();
    }
  }

  [[gnu::noinline]] void run_agenda() {
    while (!agenda_.empty()) {
      const Task task = agenda_.pop();
      if (task.gate == kNone) {
        proceed(task.move);
        continue;
      }
      while (std::optional<Move> move = gates.take_waiting(task.gate)) {
        move->is_woken = true;
        proceed(*move);
      }
      is_waking_[task.gate] = false;
    }
  }

  void proceed(Move move) {
    if (move.is_doomed) {
      lose(move);
      return;
    }
    for (; gets_in(move); move.to = route(move.to)) {
      const NodeKind kind = places_[move.to].kind;
      take_slot(move, slot_at(move.to));
      if (kind == NodeKind::router) {
        continue;
      }
      vacate(move);
      if (kind == NodeKind::station) {
        world_->enter(move.job, move.to);
      } else if (kind == NodeKind::exit) {
        world_->end(move, /*lost=*/false);
      } else if (kind == NodeKind::fork) {
        world_->fork(move);
      } else {
        world_->join(move);
      }
      return;
    }
  }

  /// If it does not get in, this deals with it.
  bool gets_in(Move& move) {
    const Place& to = places_[move.to];
    const bool is_woken = std::exchange(move.is_woken, false);
    if (to.region != kNone && to.region != gates.region_of(move.slot) &&
        !passes(gates.of_region(to.region), move, is_woken)) {
      return false;
    }
    if (to.station == kNone) {
      return true;
    }
    const bool stays = move.held != kNone && places_[move.held].station == to.station;
    if (!stays && !passes(to.station, move, is_woken)) {
      return false;
    }
    if (to.balking != nullptr &&
        happens(world_->station_dice()[move.to],
                entry_for(*to.balking, present_[to.station] - Index{stays}))) {
      world_->turn_away(move.job, move.to);
      lose(move);
      return false;
    }
    return true;
  }

  bool passes(Index gate, Move& move, bool is_woken) {
    if (is_waking_[gate] && !is_woken) {
      send(move);  // those that waited go first
      return false;
    }
    if (gates.has_room(gate, places_[move.to].job_class)) {
      return true;
    }
    const Overflow rule = gates.overflow(gate, move);
    if (rule == Overflow::drop) {
      world_->turn_away(move.job, move.to);
      lose(move);
      return false;
    }
    if (rule == Overflow::block) {
      world_->hold(move.job, move.held);
    } else {
      vacate(move);
      if (gates.region_of(move.slot) != places_[move.to].region) {
        take_slot(move, kNone);
      }
    }
    move.is_new = false;
    gates.add_waiting(gate, move);
    return false;
  }

  void lose(Move& move) {
    vacate(move);
    take_slot(move, kNone);
    world_->end(move, /*lost=*/true);
  }

  void vacate(Move& move) {
    if (move.held != kNone) {
      world_->leave(move.job, move.held);
      note_room(places_[std::exchange(move.held, kNone)].station);
    }
  }

  void take_slot(Move& move, Index slot) {
    if (slot != kNone) {
      gates.count(slot, 1);
    }
    if (move.slot != kNone) {
      gates.count(move.slot, -1);
      wake(gates.of_region(places_[move.slot].region));
    }
    move.slot = slot;
  }

  void note_room(Index station) {
    wake(station);
    if (present_[station] == 0) {
      for (const Index policy : plan_->stations[station].watchers) {
        dispatchers_[policy].hear_idle(station);
      }
    }
  }

  void wake(Index gate) {
    if (!gates.state.waiting[gate].empty() && !is_waking_[gate]) {
      is_waking_[gate] = true;
      agenda_.push({{}, gate});
    }
  }

  World* world_;
  const Plan* plan_;
  std::span<const Place> places_;
  std::span<const Index> present_;
  std::vector<Dispatcher> dispatchers_;
  Fifo<Task> agenda_;
  std::vector<bool> is_waking_;
};

}  // namespace tickwise::queueing
