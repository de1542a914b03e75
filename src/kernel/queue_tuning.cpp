#include "tickwise/kernel/detail/queue_tuning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickwise::detail {
namespace {

// With these two, the ring's span cannot overflow.
constexpr std::size_t kMaxBuckets = std::size_t{1} << 16U;
constexpr unsigned kMaxWidthBits = 46;
/// A width within this factor of the best costs less than the rebuilds that would chase it.
constexpr double kTolerance = 2.4;

/// How many events a bucket should hold. Each bucket has a fixed cost, and the wider it is the more
/// pushes come late; the two balance near the square root of the population.
double ideal_bucket_size(double population, double bucket_size, double late_share) {
  if (population <= kShortRun) {
    return 512;  // so that nearly every push is late, and the run is the whole queue
  }
  const double balance = std::sqrt(2 * bucket_size / std::max(late_share, 1e-9));
  return std::clamp(std::min(balance, 4 * std::sqrt(population)), 16.0, 2048.0);
}

}  // namespace

Tuning tune(RingShape current, const QueueActivity& activity, std::uint64_t now,
            std::size_t pending, unsigned max_width_bits) {
  const auto events = static_cast<double>(activity.loaded + activity.late);
  const auto population = static_cast<double>(pending);
  const double bucket_size =
      events / static_cast<double>(std::max<std::uint64_t>(activity.buckets, 1));
  const double late_share = static_cast<double>(activity.late) / events;
  const double ideal = ideal_bucket_size(population, bucket_size, late_share);

  // Two estimates of the width: from the buckets that had events, and from the mean event rate.
  // The first sees bursts. The second sees idle time, and ties that no width would split.
  const double width = std::ldexp(1, static_cast<int>(current.width_bits));
  const double by_buckets = width * ideal / bucket_size;
  const double by_rate = static_cast<double>(now - std::min(now, activity.start)) * ideal / events;
  double best = by_buckets;
  if (by_buckets < 2 * width && late_share < 0.02) {
    const bool ring_is_short = static_cast<double>(activity.far) > events / 4;
    best = std::max(by_buckets, std::min(by_rate, ring_is_short ? 8 * width : width));
  }

  RingShape shape = current;
  if (best > kTolerance * width || best < width / kTolerance) {
    const double most = std::min(kMaxWidthBits, max_width_bits);
    shape.width_bits = static_cast<unsigned>(std::clamp(std::round(std::log2(best)), 0.0, most));
  }
  // Half the ring then spans eight mean delays, by Little's law.
  const std::size_t buckets =
      std::clamp(std::bit_ceil(static_cast<std::size_t>(16 * population / ideal)),
                 RingShape::kMinBuckets, kMaxBuckets);
  if (shape != current || buckets > 2 * current.buckets || buckets < current.buckets / 8) {
    shape.buckets = buckets;
  }
  return {shape, static_cast<std::uint64_t>(16 * ideal)};
}

}  // namespace tickwise::detail
