#pragma once

#include <algorithm>
#include <cmath>

#include "tickwise/core/time.hpp"

namespace tickwise::net {

/// How long to wait for an acknowledgement (RFC 6298). Times are in ticks.
class RetransmissionTimeout {
 public:
  /// The idle round trip stands in for the sample that a handshake would have given.
  RetransmissionTimeout(const Timebase& timebase, Duration idle_round_trip, Duration minimum)
      : smoothed_(idle_round_trip.seconds * timebase.ticks_per_second()),
        variation_(smoothed_ / 2),
        minimum_(minimum.seconds * timebase.ticks_per_second()),
        maximum_(60 * timebase.ticks_per_second()) {}

  void sample(Ticks round_trip) {
    const double error = static_cast<double>(round_trip.count) - smoothed_;
    variation_ += (std::abs(error) - variation_) / 4;
    smoothed_ += error / 8;
    back_off_ = 1;
    stretch_ = 0;
  }

  /// Doubles the timeout, and makes the next one longer still by the share `stretch`.
  void back_off(double stretch) {
    back_off_ = std::min(2 * back_off_, 0x1p62);
    stretch_ = stretch;
  }
  [[nodiscard]] bool is_backed_off() const { return back_off_ > 1; }

  [[nodiscard]] Ticks value() const {
    const double base = std::max(smoothed_ + std::max(4 * variation_, 1.0), minimum_);
    const double backed_off = std::max(base, std::min(base * back_off_, maximum_));
    return {static_cast<std::int64_t>(std::min((backed_off * (1 + stretch_)) + 0.5, 0x1p62))};
  }

 private:
  double smoothed_;
  double variation_;
  double minimum_;
  double maximum_;
  double back_off_ = 1;
  double stretch_ = 0;
};

}  // namespace tickwise::net
