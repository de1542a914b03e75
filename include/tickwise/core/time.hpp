#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string_view>

#include "tickwise/core/units.hpp"

namespace tickwise {

/// Exact simulated time: an instant or a delay, as a count of the simulation's ticks.
struct Ticks {
  std::int64_t count = 0;

  /// An infinite delay, and the time of an event that never comes.
  static constexpr Ticks never() { return {std::numeric_limits<std::int64_t>::max()}; }

  friend constexpr auto operator<=>(Ticks, Ticks) = default;
  friend constexpr Ticks operator+(Ticks a, Ticks b) { return {a.count + b.count}; }
  friend constexpr Ticks operator-(Ticks a, Ticks b) { return {a.count - b.count}; }
};

/// The sum of two times that are not negative, or `never` if it does not fit.
constexpr Ticks saturating_add(Ticks a, Ticks b) {
  return b < Ticks::never() - a ? a + b : Ticks::never();
}

/// Converts between physical time and ticks of one length.
class Timebase {
 public:
  explicit Timebase(Duration tick = 1_ns);

  [[nodiscard]] Duration tick() const { return duration(Ticks{1}); }
  [[nodiscard]] double ticks_per_second() const { return ticks_per_second_; }
  [[nodiscard]] double ticks_per_byte(Rate rate) const {
    return ticks_per_second_ / rate.bytes_per_second();
  }

  /// The nearest count of ticks; infinity gives `never`. NaN and negative times are errors.
  [[nodiscard, gnu::always_inline]] Ticks round(Duration time) const {
    const double ticks = (time.seconds * ticks_per_second_) + 0.5;
    if (time.seconds >= 0 && ticks < 0x1p63) [[likely]] {
      return {static_cast<std::int64_t>(ticks)};
    }
    return round_out_of_range(time);
  }

  /// Like `round`, for a fixed delay of the model: to round it away to zero is an error.
  [[nodiscard]] Ticks constant(Duration delay, std::string_view what) const;

  /// Like `round`, for a delay that may be fixed or random. One of up to six significant digits is
  /// taken to be fixed, since a sample has about sixteen.
  [[nodiscard, gnu::always_inline]] Ticks delay(Duration time) const {
    const double ticks = (time.seconds * ticks_per_second_) + 0.5;
    if (ticks >= 1 && ticks < 0x1p63) [[likely]] {
      return {static_cast<std::int64_t>(ticks)};
    }
    return unusual_delay(time);
  }

  [[nodiscard]] Duration duration(Ticks ticks) const {
    return ticks == Ticks::never() ? Duration::infinite()
                                   : Duration{static_cast<double>(ticks.count) / ticks_per_second_};
  }

  /// The sum, which is an error if the clock cannot reach it.
  [[nodiscard]] Ticks later(Ticks time, Ticks by) const {
    if (by >= Ticks::never() - time) [[unlikely]] {
      overflow(duration(time) + duration(by));
    }
    return time + by;
  }

  /// Throws the error for a time that the clock cannot reach.
  [[noreturn]] void overflow(Duration time) const;

 private:
  [[nodiscard]] Ticks round_out_of_range(Duration time) const;
  [[nodiscard]] Ticks unusual_delay(Duration time) const;

  double ticks_per_second_;
};

}  // namespace tickwise
