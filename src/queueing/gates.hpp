#pragma once

#include <compare>
#include <list>
#include <vector>

#include "queueing/job.hpp"

namespace tickwise::queueing {

/// A job on its way to a place.
struct Move {
  JobId job = 0;
  Index to = kNone;
  Index held = kNone;      ///< the place whose server it still has
  Index slot = kNone;      ///< the place that it counts under in a region
  bool is_new = false;     ///< it has only just come from outside
  bool is_woken = false;   ///< it is first in line for the room that has come free
  bool is_doomed = false;  ///< it is lost at `to`, with a task of its own

  friend auto operator<=>(const Move&, const Move&) = default;
};

/// Jobs next to each other in a line. Only the solver's, which have no identity, are ever alike.
struct Waiting {
  Move move;
  Index count = 1;

  friend auto operator<=>(const Waiting&, const Waiting&) = default;
};

/// Who is inside the regions, and who waits for room. A *gate* is the limit of a station, or of a
/// region. The stations are numbered first.
struct GateState {
  std::vector<Index> inside;                ///< by region, the jobs of each class and then of all
  std::vector<Index> outside;               ///< likewise, those of each class that wait
  std::vector<std::list<Waiting>> waiting;  ///< by gate, the longest waiting first

  friend auto operator<=>(const GateState&, const GateState&) = default;
};

class Gates {
 public:
  /// `present` is by station, and stays current.
  Gates(const Plan& plan, std::span<const Index> present);

  [[nodiscard]] Index of_region(Index region) const { return count_of(present_) + region; }
  [[nodiscard]] Index region_of(Index place) const {
    return place == kNone ? kNone : plan_->places[place].region;
  }

  [[nodiscard]] bool has_room(Index gate, Index job_class) const;
  [[nodiscard]] Overflow overflow(Index gate, const Move& move) const;
  /// Counts a job in or out of the region of `place`.
  void count(Index place, int change);

  void add_waiting(Index gate, const Move& move);
  /// The one that has waited longest of those that now have room.
  std::optional<Move> take_waiting(Index gate);

  /// Throws if some full stations wait for each other. At an active one, a job may yet finish or
  /// give up.
  void require_no_deadlock(const std::vector<bool>& is_active, double now) const;

  GateState state;

 private:
  struct Limit {
    Index capacity = kNone;
    Overflow when_full = Overflow::wait;
  };

  [[nodiscard]] std::size_t row_of(Index gate) const { return (gate - present_.size()) * width_; }

  /// Or the end of its line.
  std::list<Waiting>::iterator first_with_room(Index gate);

  const Plan* plan_;
  std::span<const Index> present_;
  std::size_t width_;
  std::vector<Limit> limits_;  ///< like `inside`
};

}  // namespace tickwise::queueing
