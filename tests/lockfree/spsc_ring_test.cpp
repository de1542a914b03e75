#include "tickwise/lockfree/spsc_ring.hpp"

#include <array>
#include <deque>
#include <memory>
#include <numeric>
#include <thread>

#include "throws.hpp"
#include "tickwise/core/random.hpp"

namespace tickwise::lockfree {
namespace {

TEST(SpscRing, HoldsExactlyItsCapacityWhileCountersWrap) {
  for (const std::size_t capacity : {1U, 2U, 10U, 128U}) {
    SpscRing<std::size_t, std::uint8_t> ring(capacity);
    std::size_t pushed = 0;
    std::size_t popped = 0;
    for (int round = 0; round < 600; ++round) {
      while (ring.try_push(pushed)) {
        ++pushed;
      }
      ASSERT_EQ(pushed - popped, capacity);
      for (std::size_t item = 0; ring.try_pop(item); ++popped) {
        ASSERT_EQ(item, popped);
      }
      ASSERT_EQ(popped, pushed);
    }
  }
}

TEST(SpscRing, RefusesImpossibleCapacities) {
  EXPECT_TRUE(throws([] { return SpscRing<int>(0).capacity(); }, "capacity"));
  EXPECT_TRUE(throws([] { return SpscRing<int>(SIZE_MAX).capacity(); }, "capacity"));
}

TEST(SpscRing, BatchesAgreeWithADeque) {
  SpscRing<int, std::uint8_t> ring(10);
  std::deque<int> reference;
  RandomStream stream({}, "batches");
  std::array<int, 13> items{};
  for (int step = 0; step < 5000; ++step) {
    const std::span batch = std::span(items).first(stream.below(14));
    if (stream.below(2) == 0) {
      std::ranges::iota(batch, step * 100);
      const std::span taken = batch.first(ring.push_batch(batch));
      ASSERT_EQ(taken.size(), std::min(batch.size(), 10 - reference.size()));
      reference.insert(reference.end(), taken.begin(), taken.end());
      continue;
    }
    const std::span got = batch.first(ring.pop_batch(batch));
    ASSERT_EQ(got.size(), std::min(batch.size(), reference.size()));
    for (const int item : got) {
      ASSERT_EQ(item, reference.front());
      reference.pop_front();
    }
  }
}

TEST(SpscRing, LeavesAnItemThatDidNotFit) {
  SpscRing<std::unique_ptr<int>> ring(1);
  auto second = std::make_unique<int>(2);
  EXPECT_TRUE(ring.try_push(std::make_unique<int>(1)));
  EXPECT_FALSE(ring.try_push(std::move(second)));
  EXPECT_NE(second, nullptr);  // NOLINT(bugprone-use-after-move): that is the point
}

TEST(SpscRing, KeepsOrderBetweenThreads) {
  constexpr std::size_t kItems = 200'000;
  SpscRing<std::size_t, std::uint16_t> ring(37);
  const std::jthread producer([&] {
    std::array<std::size_t, 5> batch{};
    for (std::size_t next = 0; next < kItems; std::this_thread::yield()) {
      std::ranges::iota(batch, next);
      next += ring.push_batch(std::span(batch).first(std::min(batch.size(), kItems - next)));
      next += next < kItems && ring.try_push(next) ? 1U : 0U;
    }
  });
  std::size_t misplaced = 0;
  std::array<std::size_t, 7> batch{};
  for (std::size_t next = 0; next < kItems; std::this_thread::yield()) {
    for (const std::size_t item : std::span(batch).first(ring.pop_batch(batch))) {
      misplaced += item == next++ ? 0U : 1U;
    }
    if (ring.try_pop(batch[0])) {
      misplaced += batch[0] == next++ ? 0U : 1U;
    }
  }
  EXPECT_EQ(misplaced, 0);
}

}  // namespace
}  // namespace tickwise::lockfree
