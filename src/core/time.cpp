#include "tickwise/core/time.hpp"

#include <cmath>

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise {

Timebase::Timebase(Duration tick) : ticks_per_second_(1 / tick.seconds) {
  require_at_least(tick.seconds, 1e-18, "tick");
  // 1 / 1e-9 is not quite 1e9, and the difference would show in every result.
  const double whole = std::round(ticks_per_second_);
  if (std::abs(ticks_per_second_ - whole) < whole * 1e-14) {
    ticks_per_second_ = whole;
  }
}

Ticks Timebase::constant(Duration delay, std::string_view what) const {
  const Ticks ticks = round(delay);
  if (ticks.count == 0 && delay.seconds > 0) {
    refuse("{} of {} rounds to zero ticks of {}; pass a finer tick=", what, to_string(delay),
           to_string(tick()));
  }
  return ticks;
}

Ticks Timebase::unusual_delay(Duration time) const {
  const Ticks ticks = round(time);
  if (ticks.count > 0 || time.seconds == 0) {
    return ticks;
  }
  const double digits = time.seconds / std::pow(10, std::floor(std::log10(time.seconds)) - 5);
  return std::abs(digits - std::round(digits)) < 1e-9 ? constant(time, "a delay") : ticks;
}

void Timebase::overflow(Duration time) const {
  throw TimeOverflowError(formatted(
      "time {} is beyond {}, the reach of {} ticks; pass a coarser tick=", to_string(time),
      to_string(0x1p63 * tick()), to_string(tick())));
}

Ticks Timebase::round_out_of_range(Duration time) const {
  if (std::isnan(time.seconds) || time.seconds < 0) {
    refuse("a time or delay must not be negative or NaN, got {}", to_string(time));
  }
  if (time != Duration::infinite()) {
    overflow(time);
  }
  return Ticks::never();
}

}  // namespace tickwise
