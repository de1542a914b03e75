#include "tickwise/kernel/detail/queue_tuning.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tickwise::detail {
namespace {

/// Where the shape settles in a hold model with exponential steps of mean 2^20 ticks.
RingShape settled(RingShape shape, std::uint64_t pending) {
  for (int review = 0; review < 8; ++review) {
    constexpr std::uint64_t kEvents = 1U << 20U;
    const std::uint64_t elapsed = (kEvents << 20U) / pending;
    const std::uint64_t buckets =
        std::clamp<std::uint64_t>(elapsed >> shape.width_bits, 1, kEvents);
    const std::uint64_t late = std::min(kEvents, kEvents * kEvents / buckets / pending / 2);
    shape = tune(shape, {0, buckets, kEvents - late, late}, elapsed, pending, 63).shape;
  }
  return shape;
}

TEST(QueueTuning, BucketsComeToHoldAboutTheRootOfThePopulationFromAnyStart) {
  for (const unsigned start : {0U, 46U}) {
    // 2^14 events in 2^20 ticks; the ideal of 2^8 events take 2^14 ticks.
    const RingShape shape = settled({.width_bits = start}, 1U << 14U);
    EXPECT_NEAR(shape.width_bits, 14, 1);
    EXPECT_GE(shape.buckets << shape.width_bits, 4U << 20U);
    EXPECT_GT(settled({.width_bits = start}, 4).width_bits, 24);
  }
}

TEST(QueueTuning, TiesDoNotShrinkTheBuckets) {
  // 100,000 events at each multiple of 2^20 ticks.
  const RingShape shape{.width_bits = 14, .buckets = 2048};
  EXPECT_EQ(tune(shape, {.buckets = 4, .loaded = 400'000}, 4U << 20U, 100'000, 63).shape, shape);
}

}  // namespace
}  // namespace tickwise::detail
