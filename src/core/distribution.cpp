#include "tickwise/core/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "core/require.hpp"

namespace tickwise {
namespace {

/// Gamma with unit scale and a shape of at least 1, in constant time (Marsaglia and Tsang, 2000).
double draw_gamma(RandomStream& stream, double shape) {
  const double d = shape - (1.0 / 3);
  for (;;) {
    const double x = stream.normal();
    const double root = 1 + (x / std::sqrt(9 * d));
    const double v = root * root * root;
    if (v > 0 && -stream.exponential() < (x * x / 2) + (d * (1 - v + std::log(v)))) {
      return d * v;
    }
  }
}

struct CdfPoints {
  std::vector<double> values;
  std::vector<double> cumulative;

  void check() const {
    if (values.empty() || values.size() != cumulative.size()) {
      refuse("a CDF needs one probability for each of at least one value, got {} for {}",
             cumulative.size(), values.size());
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      require_at_least(values[i], i == 0 ? 0 : values[i - 1],
                       fmt::format("point {} of the CDF: the value", i + 1));
      require_at_least(cumulative[i], i == 0 ? 0 : cumulative[i - 1],
                       fmt::format("point {} of the CDF: the cumulative probability", i + 1));
    }
    if (cumulative.back() != 1) {
      refuse("a CDF must end at 1, got {}", cumulative.back());
    }
  }

  [[nodiscard]] double inverse(double probability) const {
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(cumulative, probability) -
                                            cumulative.begin());
    if (i == 0) {
      return values[0];
    }
    const double share = (probability - cumulative[i - 1]) / (cumulative[i] - cumulative[i - 1]);
    return values[i - 1] + (share * (values[i] - values[i - 1]));
  }
};

}  // namespace

Distribution Distribution::deterministic(double value) {
  require_at_least(value, 0, "Deterministic: value");
  return {value, 0, [value](RandomStream&) { return value; }};
}

Distribution Distribution::exponential(double mean) {
  require_positive(mean, "Exponential: mean");
  return {mean, mean * mean, [mean](RandomStream& stream) { return mean * stream.exponential(); }};
}

Distribution Distribution::erlang(double mean, std::int64_t phases) {
  require_positive(mean, "Erlang: mean");
  require_between(phases, 1, 1'000'000'000, "Erlang: phases");
  const auto shape = static_cast<double>(phases);
  return {mean, mean * mean / shape,
          [=](RandomStream& stream) { return mean / shape * draw_gamma(stream, shape); }};
}

Distribution Distribution::hyperexponential(double mean, double scv) {
  require_positive(mean, "HyperExponential: mean");
  require_at_least(scv, 1, "HyperExponential: scv");
  const double common = (1 + std::sqrt((scv - 1) / (scv + 1))) / 2;
  return {mean, scv * mean * mean, [=](RandomStream& stream) {
            const double branch = stream.uniform() < common ? common : 1 - common;
            return mean / (2 * branch) * stream.exponential();
          }};
}

Distribution Distribution::lognormal(double mean, double scv) {
  require_positive(mean, "LogNormal: mean");
  require_at_least(scv, 0, "LogNormal: scv");
  const double sigma = std::sqrt(std::log1p(scv));
  const double median = mean / std::sqrt(1 + scv);
  return {mean, scv * mean * mean,
          [=](RandomStream& stream) { return median * std::exp(sigma * stream.normal()); }};
}

Distribution Distribution::uniform(double low, double high) {
  require_at_least(low, 0, "Uniform: low");
  require_at_least(high, low, "Uniform: high");
  const double width = high - low;
  return {low + (width / 2), width * width / 12,
          [=](RandomStream& stream) { return low + (width * stream.uniform()); }};
}

Distribution Distribution::pareto(double mean, double shape) {
  require_positive(mean, "Pareto: mean");
  if (!std::isfinite(shape) || shape <= 1) {
    refuse("Pareto: shape must be above 1 for the mean to exist, got {}", shape);
  }
  const double least = mean * (shape - 1) / shape;
  const double variance =
      shape > 2 ? mean * mean / (shape * (shape - 2)) : std::numeric_limits<double>::infinity();
  return {mean, variance,
          [=](RandomStream& stream) { return least * std::exp(stream.exponential() / shape); }};
}

Distribution Distribution::piecewise_linear(std::vector<double> values,
                                            std::vector<double> cumulative) {
  const auto points =
      std::make_shared<const CdfPoints>(CdfPoints{std::move(values), std::move(cumulative)});
  points->check();
  // The expectation of f, given its average over a segment from `low` to `high`.
  const auto expectation = [&](auto average) {
    double sum = points->cumulative[0] * average(points->values[0], points->values[0]);
    for (std::size_t i = 1; i < points->values.size(); ++i) {
      sum += (points->cumulative[i] - points->cumulative[i - 1]) *
             average(points->values[i - 1], points->values[i]);
    }
    return sum;
  };
  const double mean = expectation([](double low, double high) { return (low + high) / 2; });
  const double variance = expectation([mean](double low, double high) {
    return std::pow(((low + high) / 2) - mean, 2) + (std::pow(high - low, 2) / 12);
  });
  return {mean, variance,
          [points](RandomStream& stream) { return points->inverse(stream.uniform()); }};
}

void Distribution::sample(RandomStream& stream, std::span<double> samples) const {
  std::ranges::generate(samples, [&] { return draw_(stream); });
}

}  // namespace tickwise
