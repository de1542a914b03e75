#include "tickwise/core/fit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "tickwise/core/random.hpp"

namespace tickwise {
namespace {

TEST(Fit, TakesSamplesThatWereRoundedToZero) {
  RandomStream stream({}, "samples");
  std::vector<double> samples(5000);
  for (double& sample : samples) {
    sample = std::round(20 * stream.exponential());
  }
  EXPECT_EQ(fit(samples).candidates.front().family, "Exponential");
}

}  // namespace
}  // namespace tickwise
