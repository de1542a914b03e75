#pragma once

// The rules of the resources. They are templates over their storage, so that C++ processes run them
// on intrusive lists, and Python processes on the lists and numbers that their models can see.

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "tickwise/kernel/resource_monitor.hpp"

namespace tickwise::detail {

/// What a rule made of one claim.
struct Verdict {
  bool served = false;
  bool look_further = false;  ///< at the claims behind it
};

/// The two queues of a resource, and its monitor. A `Queue` is walked by cursor: `first()`,
/// `at(cursor)`, which is null at the end, `after(cursor)` and `erase(cursor)`.
template <class Queue>
struct Queues {
  ResourceMonitor monitor;
  std::array<Queue, 2> sides;

  Queue& operator[](Side side) { return sides[static_cast<std::size_t>(side)]; }
  const Queue& operator[](Side side) const { return sides[static_cast<std::size_t>(side)]; }

  /// Offers the claims of one side to `rule`, from the front. Returns whether it served any.
  template <class Rule>
  bool serve(Side side, Ticks now, Rule rule) {
    Queue& queue = (*this)[side];
    bool any = false;
    auto cursor = queue.first();
    while (const auto claim = queue.at(cursor)) {
      const Verdict verdict = rule(*claim);
      if (verdict.served) {
        any = true;
        cursor = queue.erase(cursor, *claim);
        monitor.count_served(side, now, claim->since);
      } else {
        cursor = queue.after(cursor);
      }
      if (!verdict.look_further) {
        break;
      }
    }
    monitor.set_queue_length(side, now, queue.size());
    return any;
  }

  template <class Claim>
  void withdraw(Side side, Ticks now, Claim& claim) {
    if ((*this)[side].remove(claim)) {
      monitor.count_abandoned(side, now);
      monitor.set_queue_length(side, now, (*this)[side].size());
    }
  }
};

/// Whether a resource can take another user, or a store another item.
template <class Holdings>
bool has_room(const Holdings& holdings, double capacity) {
  return static_cast<double>(static_cast<std::ptrdiff_t>(holdings.size())) < capacity;
}

/// If the resource is full, removes and returns the user of the lowest rank, provided that the
/// newcomer outranks it and would then fit. Otherwise it returns null.
template <class Users, class Claim, class Outranks>
auto evict(Users& users, double capacity, const Claim& newcomer, Outranks outranks) {
  using Pointer = decltype(users.at(users.first()));
  if (has_room(users, capacity) || !has_room(users, capacity + 1)) {
    return Pointer{};
  }
  Pointer lowest{};
  for (auto cursor = users.first(); Pointer user = users.at(cursor); cursor = users.after(cursor)) {
    if (!lowest || outranks(*lowest, *user)) {
      lowest = user;
    }
  }
  return lowest && outranks(newcomer, *lowest) && users.remove(*lowest) ? lowest : Pointer{};
}

/// Removes the first item of a store that `accepts`.
template <class Items, class Filter>
auto take_item(Items& items, const Filter& accepts) -> std::optional<decltype(items.take_first())> {
  for (auto position = items.begin(); position != items.end(); ++position) {
    if (accepts(*position)) {
      return items.take(position);
    }
  }
  return std::nullopt;
}

/// Puts `amount` into a container, or gets it, if all of it can be.
template <class Amount>
bool transfer(Side side, Amount& level, const Amount& capacity, const Amount& amount) {
  if (!((side == Side::put ? capacity - level : level) >= amount)) {
    return false;
  }
  level = side == Side::put ? level + amount : level - amount;
  return true;
}

}  // namespace tickwise::detail
