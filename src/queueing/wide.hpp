#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tickwise::queueing {

/// A number that is not negative, with a double's precision and no limit on its range: a fraction
/// times 2^(256 `scale`). Normalising constants reach 1e100000 and beyond.
class Wide {
 public:
  Wide(double value = 0) : Wide(value, 0) {}  // NOLINT(*-explicit-*): it stands in for a double

  friend Wide operator*(Wide a, Wide b) { return {a.fraction_ * b.fraction_, a.scale_ + b.scale_}; }
  friend Wide operator/(Wide a, Wide b) { return {a.fraction_ / b.fraction_, a.scale_ - b.scale_}; }

  friend Wide operator+(Wide a, Wide b) {
    if (a.scale_ < b.scale_) {
      std::swap(a, b);
    }
    if (a.scale_ == b.scale_) {
      return {a.fraction_ + b.fraction_, a.scale_};
    }
    return a.scale_ == b.scale_ + 1 ? Wide(a.fraction_ + (b.fraction_ * 0x1p-256), a.scale_) : a;
  }

  Wide& operator+=(Wide other) { return *this = *this + other; }

  [[nodiscard]] double value() const {
    return std::ldexp(fraction_, 256 * static_cast<int>(std::clamp<std::int64_t>(scale_, -8, 8)));
  }

 private:
  static constexpr std::int64_t kZeroScale = -1'000'000'000'000'000;

  Wide(double fraction, std::int64_t scale) : fraction_(fraction), scale_(scale) {
    if (fraction_ >= 0x1p-128 && fraction_ <= 0x1p128) [[likely]] {
      return;
    }
    for (; fraction_ > 0x1p128 && std::isfinite(fraction_); ++scale_) {
      fraction_ *= 0x1p-256;
    }
    for (; fraction_ < 0x1p-128 && fraction_ > 0; --scale_) {
      fraction_ *= 0x1p256;
    }
    scale_ = fraction_ == 0 ? kZeroScale : scale_;
  }

  double fraction_;
  std::int64_t scale_;
};

}  // namespace tickwise::queueing
