#include "tickwise/core/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "throws.hpp"
#include "tickwise/core/random.hpp"

namespace tickwise {
namespace {

TEST(Tally, KeepsTheVarianceOfLargeNumbers) {
  Tally tally;
  for (const double offset : {4, 7, 13, 16}) {
    tally.add(1e9 + offset);
  }
  EXPECT_EQ(tally.mean(), 1e9 + 10);
  EXPECT_EQ(tally.variance(), 22.5);
  EXPECT_EQ(tally.min(), 1e9 + 4);
  EXPECT_EQ(tally.max(), 1e9 + 16);
}

TEST(Tally, MergedQuantilesAgreeWithSorting) {
  RandomStream stream({}, "values");
  std::vector<double> values(20'000);
  std::array<Tally, 3> parts;
  Tally whole;
  for (double& value : values) {
    value = std::exp(10 * stream.normal()) * (stream.below(3) - 1.0);
    parts[stream.below(3)].add(value);
    whole.add(value);
  }
  Tally merged;
  for (const Tally& part : parts) {
    merged.merge(part);
  }
  EXPECT_NEAR(merged.variance() / whole.variance(), 1, 1e-9);
  std::ranges::sort(values);
  for (const double q : {0.001, 0.25, 0.5, 0.75, 0.99, 1.0}) {
    const double exact = values[static_cast<std::size_t>(std::ceil(q * 20'000)) - 1];
    EXPECT_NEAR(merged.quantile(q), exact, std::abs(exact) / 256) << q;
  }
}

TEST(Tally, IsNanWhenEmptyAndRefusesNan) {
  Tally tally;
  EXPECT_TRUE(std::isnan(tally.mean()));
  EXPECT_TRUE(std::isnan(tally.quantile(0.5)));
  EXPECT_TRUE(throws([&] { tally.add(std::nan("")); }, "finite"));
  EXPECT_TRUE(throws([&] { return tally.quantile(95); }, "from 0 to 1"));
}

TEST(Level, WeighsValuesByTime) {
  Level level;
  level.set(Ticks{9}, 10);
  const Tally tally = level.until(Ticks{10});
  EXPECT_DOUBLE_EQ(tally.mean(), 1);
  EXPECT_EQ(tally.quantile(0.5), 0);
  EXPECT_EQ(tally.quantile(0.95), 10);
}

TEST(Level, CountsOnlyTheTimeAfterWarmUp) {
  Level busy(Ticks{10});
  busy.set(Ticks{0}, 1);
  busy.set(Ticks{15}, 0);
  EXPECT_DOUBLE_EQ(busy.until(Ticks{20}).mean(), 0.5);
}

TEST(Level, UtilizationSurvivesACapacityOfZero) {
  Level busy;
  Level capacity;
  for (const auto& [time, servers, working] : {std::tuple{0, 2, 1}, {10, 0, 0}, {20, 1, 1}}) {
    capacity.set(Ticks{time}, servers);
    busy.set(Ticks{time}, working);
  }
  EXPECT_DOUBLE_EQ(utilization(busy, capacity, Ticks{30}), 20.0 / 30);
}

}  // namespace
}  // namespace tickwise
