#include "tickwise/core/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "throws.hpp"

namespace tickwise {
namespace {

constexpr std::size_t kSamples = 400'000;

/// Kolmogorov-Smirnov, at a level of 1e-4.
template <class Draw, class Cdf>
void expect_follows(Draw draw, Cdf cdf) {
  RandomStream stream({1}, "test");
  std::vector<double> samples(kSamples);
  std::ranges::generate(samples, [&] { return draw(stream); });
  std::ranges::sort(samples);
  double distance = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    distance = std::max(distance, std::abs(cdf(samples[i]) - (static_cast<double>(i) / kSamples)));
  }
  EXPECT_LT(distance, 2.23 / std::sqrt(kSamples));
}

auto draws_of(const Distribution& distribution) {
  return [distribution](RandomStream& stream) { return distribution.sample(stream); };
}

double normal_cdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

TEST(RandomStream, DependsOnSeedReplicationNameAndIndex) {
  const std::uint64_t first = RandomStream({1, 2}, "a", 3)();
  EXPECT_EQ(RandomStream({1, 2}, "a", 3)(), first);
  EXPECT_NE(RandomStream({2, 1}, "a", 3)(), first);
  EXPECT_NE(RandomStream({1, 3}, "a", 3)(), first);
  EXPECT_NE(RandomStream({1, 2}, "b", 3)(), first);
  EXPECT_NE(RandomStream({1, 2}, "a", 4)(), first);
}

TEST(RandomStream, NeighbouringStreamsStartIndependently) {
  std::uint64_t index = 0;
  expect_follows([&](RandomStream&) { return RandomStream({}, "family", index++).uniform(); },
                 [](double x) { return x; });
}

TEST(RandomStream, ZigguratLayersHaveEqualAreas) {
  const auto& [width, height, step] = detail::kExponentialZiggurat;
  for (std::size_t layer = 1; layer < detail::Ziggurat::kLayers; ++layer) {
    EXPECT_NEAR(height[layer], std::exp(-width[layer]), 1e-14);
    EXPECT_NEAR(width[layer] * (height[layer + 1] - height[layer]), width[0] * height[1], 1e-12);
  }
}

TEST(RandomStream, ExponentialTailIsRight) {
  constexpr int kDraws = 20'000'000;
  RandomStream stream({}, "tail");
  int beyond = 0;
  for (int i = 0; i < kDraws; ++i) {
    beyond += stream.exponential() > 9 ? 1 : 0;
  }
  const double expected = kDraws * std::exp(-9);
  EXPECT_NEAR(beyond, expected, 4 * std::sqrt(expected));
}

TEST(Distribution, SamplesFollowTheirClosedForms) {
  expect_follows([](RandomStream& stream) { return stream.normal(); }, normal_cdf);
  expect_follows(draws_of(Distribution::exponential(2)),
                 [](double x) { return 1 - std::exp(-x / 2); });
  expect_follows(draws_of(Distribution::erlang(2, 1)),
                 [](double x) { return 1 - std::exp(-x / 2); });
  expect_follows(draws_of(Distribution::erlang(3, 3)),
                 [](double x) { return 1 - (std::exp(-x) * (1 + x + (x * x / 2))); });
  // With scv 17/8 the branches have probabilities 0.8 and 0.2.
  expect_follows(draws_of(Distribution::hyperexponential(1, 2.125)), [](double x) {
    return 1 - (0.8 * std::exp(-1.6 * x)) - (0.2 * std::exp(-0.4 * x));
  });
  expect_follows(draws_of(Distribution::lognormal(std::exp(0.5), std::numbers::e - 1)),
                 [](double x) { return normal_cdf(std::log(x)); });
  expect_follows(draws_of(Distribution::uniform(1, 3)), [](double x) { return (x - 1) / 2; });
  expect_follows(draws_of(Distribution::pareto(3, 1.5)),
                 [](double x) { return 1 - std::pow(x, -1.5); });
  expect_follows(draws_of(Distribution::piecewise_linear({0, 1, 2, 10}, {0, 0.5, 0.5, 1})),
                 [](double x) { return x <= 1 ? x / 2 : 0.5 + ((x - 2) / 16); });
}

TEST(Distribution, KnowsItsMoments) {
  const Distribution atom_and_ramp = Distribution::piecewise_linear({1, 3}, {0.5, 1});
  EXPECT_DOUBLE_EQ(atom_and_ramp.mean(), 1.5);
  EXPECT_DOUBLE_EQ(atom_and_ramp.variance(), 5.0 / 12);
  EXPECT_DOUBLE_EQ(Distribution::erlang(2, 4).variance(), 1);
  EXPECT_DOUBLE_EQ(Distribution::pareto(1.5, 3).variance(), 0.75);
  EXPECT_DOUBLE_EQ(Distribution::deterministic(4).mean(), 4);
}

TEST(Distribution, RefusesBadParameters) {
  EXPECT_TRUE(throws([] { return Distribution::exponential(0); }, "mean must be positive"));
  EXPECT_TRUE(throws([] { return Distribution::erlang(1, 0); }, "phases"));
  EXPECT_TRUE(throws([] { return Distribution::hyperexponential(1, 0.5); }, "scv"));
  EXPECT_TRUE(throws([] { return Distribution::uniform(2, 1); }, "high"));
  EXPECT_TRUE(throws([] { return Distribution::pareto(1, 1); }, "shape"));
  EXPECT_TRUE(throws([] { return Distribution::piecewise_linear({1, 0}, {0, 1}); }, "point 2"));
  EXPECT_TRUE(throws([] { return Distribution::piecewise_linear({1}, {0.9}); }, "end at 1"));
}

}  // namespace
}  // namespace tickwise
