#pragma once

#include <cstdint>

#include "processes/c_api.hpp"
#include "tickwise/kernel/context.hpp"

namespace tickwise::bindings {

/// What a process has lately asked for that rounded to zero ticks.
struct LostDelays {
  std::uint32_t resumes;  ///< of the process, so far
  std::uint32_t last_at;  ///< `resumes` at the last such delay
  std::uint32_t repeats;  ///< at how many resumes in a row before that it was the same
  double last;
};

/// Converts between the kernel's ticks and the floats that a Python model sees and gives.
class Clock {
 public:
  /// `origin` is its reading at tick zero.
  explicit Clock(double origin) : origin_(origin) {}

  void start(const EntityContext& context) { context_ = &context; }

  [[nodiscard]] double origin() const { return origin_; }
  [[nodiscard]] Ticks ticks() const { return context_ != nullptr ? context_->now() : Ticks{}; }
  /// Null until the simulation starts, since a network may yet ask for a finer tick.
  [[nodiscard]] const Timebase* timebase() const {
    return context_ != nullptr ? &context_->timebase() : nullptr;
  }

  [[nodiscard]] double reading(Ticks time) const;
  py::object now() {
    if (ticks() != shown_ticks_ || !shown_) {
      shown_ticks_ = ticks();
      shown_ = own(PyFloat_FromDouble(reading(shown_ticks_)));
    }
    return shown_;
  }

  /// Checks a delay that a model gives, and returns it in seconds.
  [[nodiscard]] double seconds_of(py::handle delay) const;

  // These need the timebase.

  [[nodiscard]] bool can_reach(double delay) const {
    return delay * timebase()->ticks_per_second() <
           static_cast<double>((Ticks::never() - ticks()).count);
  }
  /// `lost` belongs to the process that asks, if one does.
  [[nodiscard]] Ticks round(double delay, LostDelays* lost) const {
    const Ticks length = timebase()->delay({delay});
    return length.count > 0 || lost == nullptr ? length : round_lost(delay, *lost);
  }
  /// Where a run to the reading `until`, which is ahead, ends.
  [[nodiscard]] Ticks end_of_run(double until) const;

 private:
  [[nodiscard]] Ticks round_lost(double delay, LostDelays& lost) const;

  const EntityContext* context_ = nullptr;
  py::object shown_;
  Ticks shown_ticks_;
  double origin_;
};

}  // namespace tickwise::bindings
