#include "tickwise/core/fit.hpp"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/require.hpp"
#include "tickwise/core/statistics.hpp"

namespace tickwise {
namespace {

/// Distributions of mean 1, by one parameter of shape.
struct Family {
  const char* name;
  const char* parameter;
  double least;
  double most;
  double (*cdf)(double x, double shape);
  double (*scv)(double shape);
};

double same(double scv) { return scv; }

double gamma_cdf(double x, double scv) {
  namespace policies = boost::math::policies;
  // Near x = 0, Boost 1.74 divides by a gamma function that may overflow, which rightly gives 0.
  using Policy = policies::policy<policies::promote_double<false>,
                                  policies::overflow_error<policies::ignore_error>>;
  return boost::math::gamma_p(1 / scv, x / scv, Policy());
}

double lognormal_cdf(double x, double scv) {
  const double variance = std::log1p(scv);
  return std::erfc(-(std::log(x) + (variance / 2)) / std::sqrt(2 * variance)) / 2;
}

double hyperexponential_cdf(double x, double scv) {
  const double p = (1 + std::sqrt((scv - 1) / (scv + 1))) / 2;
  return 1 - (p * std::exp(-2 * p * x)) - ((1 - p) * std::exp(-2 * (1 - p) * x));
}

constexpr Family kExponential{"Exponential", nullptr, 1, 1, gamma_cdf, same};
constexpr Family kErlang{"Erlang",
                         "phases",
                         1,
                         1e4,
                         [](double x, double phases) { return gamma_cdf(x, 1 / phases); },
                         [](double phases) { return 1 / phases; }};
constexpr std::array kFamilies{
    Family{"Gamma", "scv", 1e-4, 100, gamma_cdf, same},
    Family{"LogNormal", "scv", 1e-6, 1e4, lognormal_cdf, same},
    Family{"HyperExponential", "scv", 1, 1e4, hyperexponential_cdf, same},
    Family{
        "Weibull", "shape", 0.1, 100,
        [](double x, double k) { return -std::expm1(-std::pow(x * std::tgamma(1 + (1 / k)), k)); },
        [](double k) {
          return (std::tgamma(1 + (2 / k)) / std::pow(std::tgamma(1 + (1 / k)), 2)) - 1;
        }},
    Family{"Pareto", "shape", 1.01, 100,
           [](double x, double k) { return std::max(0.0, 1 - std::pow((k - 1) / (k * x), k)); },
           [](double k) {
             return k > 2 ? 1 / (k * (k - 2)) : std::numeric_limits<double>::infinity();
           }},
    Family{"Uniform", "reach", 1e-4, 1,
           [](double x, double reach) { return std::clamp(((x - 1) / reach + 1) / 2, 0.0, 1.0); },
           [](double reach) { return reach * reach / 3; }},
};

class Fitter {
 public:
  Fitter(std::vector<double> samples, const Tally& tally)
      : sorted_(std::move(samples)), mean_(tally.mean()), scv_(tally.variance() / (mean_ * mean_)) {
    std::ranges::sort(sorted_);
    if (std::ranges::adjacent_find(sorted_) != sorted_.end()) {
      double step = mean_;
      for (std::size_t i = 1; i < sorted_.size(); ++i) {
        step = sorted_[i] > sorted_[i - 1] ? std::min(step, sorted_[i] - sorted_[i - 1]) : step;
      }
      rounding_ = step < mean_ / 4 ? step / 2 : 0;
    }
  }

  [[nodiscard]] double best_shape(const Family& family) const {
    const auto gap = [&](double log_shape) { return distance(family, std::exp(log_shape), 500); };
    // The distance is flat far from its minimum, so a grid finds where to look.
    constexpr int kSteps = 24;
    const double low = std::log(family.least);
    const double high = std::log(family.most);
    const double step = (high - low) / kSteps;
    std::pair best(gap(low), low);
    for (int i = 1; i <= kSteps; ++i) {
      best = std::min(best, {gap(low + (i * step)), low + (i * step)});
    }
    return std::exp(boost::math::tools::brent_find_minima(gap, std::max(low, best.second - step),
                                                          std::min(high, best.second + step), 16)
                        .first);
  }

  [[nodiscard]] FitCandidate judge(const Family& family, double shape) const {
    FitCandidate candidate{family.name, {{"mean", mean_}}, distance(family, shape, 20'000)};
    if (candidate.family == "Uniform") {
      candidate.parameters = {{"low", mean_ * (1 - shape)}, {"high", mean_ * (1 + shape)}};
    } else if (family.parameter != nullptr) {
      candidate.parameters[family.parameter] = shape;
    }
    // Waits grow with 1 + scv, which a few large samples can change without moving the CDF.
    const double root = std::sqrt(static_cast<double>(sorted_.size()));
    const double tolerance = std::log(1.05 + (3 * (1 + scv_) / root));
    candidate.fits = candidate.distance < std::max(0.01, 1.36 / root) &&
                     std::abs(std::log((1 + family.scv(shape)) / (1 + scv_))) < tolerance;
    return candidate;
  }

 private:
  /// Kolmogorov's distance, at about `points` of the samples.
  [[nodiscard]] double distance(const Family& family, double shape, std::size_t points) const {
    const auto count = static_cast<double>(sorted_.size());
    const std::size_t stride = std::max<std::size_t>(1, sorted_.size() / points);
    double largest = 0;
    for (std::size_t i = stride / 2; i < sorted_.size(); i += stride) {
      const double below = family.cdf(std::max(sorted_[i] - rounding_, 0.0) / mean_, shape);
      const double above =
          rounding_ > 0 ? family.cdf((sorted_[i] + rounding_) / mean_, shape) : below;
      const double rank = static_cast<double>(i) / count;
      largest = std::max({largest, below - rank, rank + (1 / count) - above});
    }
    return largest;
  }

  std::vector<double> sorted_;
  double mean_;
  double scv_;
  /// How far a sample may be from its true value, as in a log of milliseconds.
  double rounding_ = 0;
};

}  // namespace

Fit fit(std::vector<double> samples) {
  if (samples.size() < 2) {
    refuse("a fit needs at least 2 samples, got {}", samples.size());
  }
  require_samples(samples, "fit");
  Tally tally;
  tally.add(samples);
  if (tally.max() - tally.min() <= 1e-9 * tally.max()) {
    return {{{"Deterministic", {{"value", tally.quantile(0.5)}}, 0, true}}};
  }
  Fit result;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    result.correlation += (samples[i] - tally.mean()) * (samples[i - 1] - tally.mean());
  }
  result.correlation /= tally.variance() * tally.weight();

  const Fitter fitter(std::move(samples), tally);
  std::vector<FitCandidate>& candidates = result.candidates;
  candidates.push_back(fitter.judge(kExponential, 1));
  candidates.push_back(
      fitter.judge(kErlang, std::max(2.0, std::round(fitter.best_shape(kErlang)))));
  for (const Family& family : kFamilies) {
    candidates.push_back(fitter.judge(family, fitter.best_shape(family)));
  }
  std::ranges::stable_sort(candidates, {}, [](const FitCandidate& it) {
    const bool is_simple = it.family == kExponential.name || it.family == kErlang.name;
    return std::tuple(!it.fits, !(it.fits && is_simple), it.distance);
  });
  return result;
}

}  // namespace tickwise
