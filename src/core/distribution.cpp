#include "tickwise/core/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/core/statistics.hpp"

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

/// Makes a `Fill` of a function that draws one sample.
template <class Draw>
auto each(const Draw& draw) {
  return [draw](RandomStream& stream, std::size_t& /*position*/, std::span<double> samples) {
    for (double& sample : samples) {
      sample = draw(stream);
    }
  };
}

/// Phases that are each passed once, in order.
Phases in_series(std::uint32_t count, double rate) {
  Phases phases{Choice({{0, 1}}), std::vector(count, rate), {}};
  for (std::uint32_t phase = 1; phase <= count; ++phase) {
    phases.next.push_back(Choice({{phase, 1}}));
  }
  return phases;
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
                       formatted("point {} of the CDF: the value", i + 1));
      require_at_least(cumulative[i], i == 0 ? 0 : cumulative[i - 1],
                       formatted("point {} of the CDF: the cumulative probability", i + 1));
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

Distribution Distribution::with(Phases phases) && {
  phases_ = std::make_shared<const Phases>(std::move(phases));
  return std::move(*this);
}

Distribution Distribution::deterministic(double value) {
  require_at_least(value, 0, "Deterministic: value");
  return {value, 0, each([value](RandomStream&) { return value; })};
}

Distribution Distribution::exponential(double mean) {
  require_positive(mean, "Exponential: mean");
  const auto fill = [mean](RandomStream& stream, std::size_t&, std::span<double> samples) {
    stream.exponentials(samples, mean);
  };
  return Distribution(mean, mean * mean, fill).with(in_series(1, 1 / mean));
}

Distribution Distribution::erlang(double mean, std::int64_t phases) {
  require_positive(mean, "Erlang: mean");
  require_between(phases, 1, 1'000'000'000, "Erlang: phases");
  const auto count = static_cast<std::uint32_t>(phases);
  Distribution made = gamma(mean, 1.0 / count);
  return count > Phases::kLimit ? made : std::move(made).with(in_series(count, count / mean));
}

Distribution Distribution::gamma(double mean, double scv) {
  require_positive(mean, "Gamma: mean");
  require_positive(scv, "Gamma: scv");
  return {mean, scv * mean * mean, each([=](RandomStream& stream) {
            if (scv <= 1) {
              return mean * scv * draw_gamma(stream, 1 / scv);
            }
            const double larger = draw_gamma(stream, 1 + (1 / scv));
            return mean * scv * larger * std::exp(-scv * stream.exponential());
          })};
}

Distribution Distribution::hyperexponential(double mean, double scv) {
  require_positive(mean, "HyperExponential: mean");
  require_at_least(scv, 1, "HyperExponential: scv");
  const double common = (1 + std::sqrt((scv - 1) / (scv + 1))) / 2;
  const auto draw = [=](RandomStream& stream) {
    const double branch = stream.uniform() < common ? common : 1 - common;
    return mean / (2 * branch) * stream.exponential();
  };
  const Choice end({{2, 1}});
  return Distribution(mean, scv * mean * mean, each(draw))
      .with({Choice({{0, common}, {1, 1 - common}}),
             {2 * common / mean, 2 * (1 - common) / mean},
             {end, end}});
}

Distribution Distribution::lognormal(double mean, double scv) {
  require_positive(mean, "LogNormal: mean");
  require_at_least(scv, 0, "LogNormal: scv");
  const double sigma = std::sqrt(std::log1p(scv));
  const double median = mean / std::sqrt(1 + scv);
  return {mean, scv * mean * mean,
          [=](RandomStream& stream, std::size_t& /*position*/, std::span<double> samples) {
            stream.normals(samples);
            for (double& sample : samples) {
              sample = median * std::exp(sigma * sample);
            }
          }};
}

Distribution Distribution::weibull(double mean, double shape) {
  require_positive(mean, "Weibull: mean");
  require_at_least(shape, 0.02, "Weibull: shape");
  const double scale = mean / std::tgamma(1 + (1 / shape));
  return {mean, std::max(0.0, (scale * scale * std::tgamma(1 + (2 / shape))) - (mean * mean)),
          each([=](RandomStream& it) { return scale * std::pow(it.exponential(), 1 / shape); })};
}

Distribution Distribution::uniform(double low, double high) {
  require_at_least(low, 0, "Uniform: low");
  require_at_least(high, low, "Uniform: high");
  const double width = high - low;
  return {low + (width / 2), width * width / 12,
          each([=](RandomStream& stream) { return low + (width * stream.uniform()); })};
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
          each([=](RandomStream& it) { return least * std::exp(it.exponential() / shape); })};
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
          each([points](RandomStream& stream) { return points->inverse(stream.uniform()); })};
}

Distribution Distribution::empirical(std::vector<double> values) {
  require_samples(values, "Empirical");
  const Distribution all = trace(std::move(values));
  return {all.mean_, all.variance_, each([all](RandomStream& it) { return all.sample(it); })};
}

Distribution Distribution::trace(std::vector<double> values, bool repeat) {
  require_samples(values, "Trace");
  Tally tally;
  tally.add(values);
  const auto kept = std::make_shared<const std::vector<double>>(std::move(values));
  const auto fill = [=](RandomStream& stream, std::size_t& at, std::span<double> samples) {
    if (at >= kAnywhere) {
      at = at == kAtStart ? 0 : stream.below(static_cast<std::uint32_t>(kept->size()));
    }
    for (double& sample : samples) {
      at = repeat && at == kept->size() ? 0 : at;
      sample = at < kept->size() ? (*kept)[at++] : std::numeric_limits<double>::infinity();
    }
  };
  Distribution made(tally.mean(), tally.min() == tally.max() ? 0 : tally.variance(), fill);
  made.kind_ = repeat ? Kind::cycle : Kind::ending;
  return made;
}

double Distribution::sample(RandomStream& stream) const {
  double value = 0;
  std::size_t position = kAnywhere;
  fill_(stream, position, {&value, 1});
  return value;
}

void Distribution::sample(RandomStream& stream, std::span<double> samples) const {
  std::size_t position = kAtStart;
  fill_(stream, position, samples);
}

}  // namespace tickwise
