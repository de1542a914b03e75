#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tickwise/core/time.hpp"

namespace tickwise::net {

/// Turns the sizes of packets into whole ticks, to the nearest, and carries the remainder on to the
/// next packet of a stream, so that rounding does not build up.
class Serializer {
 public:
  static constexpr double kMaxTicksPerByte = 0x1p44;

  /// It keeps 47 significant bits in fixed point, so that a size times it fits in a word.
  explicit Serializer(double ticks_per_byte) {
    ticks_per_byte = std::clamp(ticks_per_byte, 0x1p-62, kMaxTicksPerByte);
    const int point = std::min(46 - std::ilogb(ticks_per_byte), 62);
    rate_ = (static_cast<std::uint64_t>(std::llround(std::ldexp(ticks_per_byte, point))) << 8U) |
            static_cast<std::uint64_t>(point);
  }

  Ticks time_for(std::uint16_t bytes, bool continues_stream) {
    const std::uint64_t one = std::uint64_t{1} << point();
    const std::uint64_t carried = remainder_ & (0 - static_cast<std::uint64_t>(continues_stream));
    // The remainder is kept less a half, so that none means rounding to the nearest.
    const std::uint64_t exact = (bytes * (rate_ >> 8U)) + carried + (one / 2);
    remainder_ = (exact & (one - 1)) - (one / 2);
    return {static_cast<std::int64_t>(exact >> point())};
  }

 private:
  [[nodiscard]] unsigned point() const { return rate_ & 63U; }

  std::uint64_t rate_;  ///< ticks a byte, above a byte that holds the position of the point
  std::uint64_t remainder_ = 0;
};

}  // namespace tickwise::net
