#pragma once

#include <cstdint>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

using JobId = Index;

struct alignas(64) Job {
  enum class Status : std::uint8_t { unused, between, waiting, blocked, serving };

  Index place = kNone;  ///< of its present or last visit
  Index home = kNone;   ///< the station that ends a cycle
  Index origin = 0;     ///< the class that it came in as
  Index epoch = 0;      ///< events and entries in lines of an earlier epoch are void
  Index phase = kNone;  ///< in a chain; on the kernel, its position among those in service
  Status status = Status::unused;
  bool is_in_cycle = true;  ///< false for a closed job on its way to begin one
  double born = 0;          ///< NaN for a closed job between two cycles
  double entered = 0;
  /// Its waiting in this visit, less the reading of the clock that counts it. That is the time
  /// while it waits, and its group's lag while it is served.
  double waited = 0;
  double finished = 0;

  double rank = 0;
  std::int64_t turn = 0;  ///< breaks ties of rank
  double work = 0;        ///< left at `started`
  double started = 0;
  double priority = 0;  ///< NaN if it has that of its class
  std::uint64_t number = 0;
  Index server = 0;
  Index family = kNone;  ///< if it is a task
  Index ticket = kNone;  ///< if a visitor waits for it

  [[nodiscard]] bool outranks(const Job& other) const {
    return rank < other.rank || (rank == other.rank && turn < other.turn);
  }
};

/// Values under numbers that are reused.
template <class Item>
class Pool {
 public:
  Item& operator[](Index id) { return items_[id]; }
  const Item& operator[](Index id) const { return items_[id]; }
  [[nodiscard]] const std::vector<Item>& all() const { return items_; }
  [[nodiscard]] std::size_t size() const { return items_.size() - unused_.size(); }

  /// The item is as it was left. References to others may not survive this.
  Index take() {
    if (unused_.empty()) {
      items_.emplace_back();
      return count_of(items_) - 1;
    }
    const Index id = unused_.back();
    unused_.pop_back();
    return id;
  }

  void give_back(Index id) { unused_.push_back(id); }

 private:
  std::vector<Item> items_;
  std::vector<Index> unused_;
};

}  // namespace tickwise::queueing
