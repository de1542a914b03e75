#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tickwise/core/choice.hpp"
#include "tickwise/core/random.hpp"

namespace tickwise {

using Matrix = std::vector<std::vector<double>>;

/// A time as a walk through exponential phases.
struct Phases {
  static constexpr std::size_t kLimit = 100;

  Choice first;
  std::vector<double> rates;  ///< of leaving each phase
  /// With n phases, an outcome j < n moves to phase j, and n + j ends the sample. The next sample
  /// then starts in phase j if samples are correlated, and otherwise as `first` says.
  std::vector<Choice> next;
};

/// A distribution of numbers that are not negative. It is an immutable value, checked when built.
/// `scv` is the squared coefficient of variation: the variance over the squared mean.
class Distribution {
 public:
  static Distribution deterministic(double value);
  static Distribution exponential(double mean);
  static Distribution erlang(double mean, std::int64_t phases);
  static Distribution gamma(double mean, double scv);
  /// Two exponential branches that contribute equally to the mean.
  static Distribution hyperexponential(double mean, double scv);
  static Distribution lognormal(double mean, double scv);
  static Distribution weibull(double mean, double shape);
  static Distribution uniform(double low, double high);
  static Distribution pareto(double mean, double shape);
  /// The CDF through the given points, joined by straight lines. `cumulative` ends at 1, and its
  /// first entry is the probability of exactly the first value.
  static Distribution piecewise_linear(std::vector<double> values, std::vector<double> cumulative);
  /// Each of `values` with equal probability.
  static Distribution empirical(std::vector<double> values);
  /// The time until a Markov chain leaves its phases. `generator` has the rates among them.
  static Distribution phase_type(const std::vector<double>& initial, const Matrix& generator);

  // Successive samples of these depend on each other. `Draws` gives them in sequence.

  /// The gaps of a Markovian arrival process. The transitions in `d1` bring an arrival.
  static Distribution markovian_arrivals(const Matrix& d0, const Matrix& d1);
  /// `values` in order. Unless it repeats, the samples after the last are infinite.
  static Distribution trace(std::vector<double> values, bool repeat = false);

  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double variance() const { return variance_; }
  [[nodiscard]] bool is_correlated() const { return kind_ != Kind::independent; }
  /// Whether the samples depend on the seed.
  [[nodiscard]] bool is_random() const { return kind_ < Kind::cycle && variance_ > 0; }
  [[nodiscard]] bool ends() const { return kind_ == Kind::ending; }
  [[nodiscard]] bool is_exponential() const { return phases_ && phases_->rates.size() == 1; }
  /// Null unless it is a walk through at most `Phases::kLimit` phases.
  [[nodiscard]] const Phases* phases() const { return phases_.get(); }

  /// One sample, independent of all others. From a trace, that is a value picked at random.
  double sample(RandomStream& stream) const;
  /// Successive samples.
  void sample(RandomStream& stream, std::span<double> samples) const;

 private:
  friend class Draws;

  enum class Kind : std::uint8_t { independent, markovian, cycle, ending };
  /// The position of a sequence: a phase, or an index into a trace.
  static constexpr std::size_t kAtStart = ~std::size_t{0};
  static constexpr std::size_t kAnywhere = kAtStart - 1;
  using Fill = std::function<void(RandomStream&, std::size_t& position, std::span<double>)>;

  Distribution(double mean, double variance, Fill fill)
      : mean_(mean), variance_(variance), fill_(std::move(fill)) {}

  static Distribution walking(double mean, double variance, Phases phases, Kind kind);
  Distribution with(Phases phases) &&;

  double mean_;
  double variance_;
  Fill fill_;
  Kind kind_ = Kind::independent;
  std::shared_ptr<const Phases> phases_;
};

/// The successive samples of a distribution, which must outlive this.
class Draws {
 public:
  Draws(const Distribution& distribution, RandomStream stream)
      : distribution_(&distribution), stream_(stream) {}

  [[gnu::always_inline]] double next() {
    if (used_ == ahead_.size()) [[unlikely]] {
      fill(ahead_);
      used_ = 0;
    }
    return ahead_[used_++];
  }

  /// Use either this or `next`, which draws ahead.
  void fill(std::span<double> samples) { distribution_->fill_(stream_, position_, samples); }

 private:
  static constexpr std::size_t kAhead = 32;

  std::size_t used_ = kAhead;
  std::array<double, kAhead> ahead_{};
  const Distribution* distribution_;
  RandomStream stream_;
  std::size_t position_ = Distribution::kAtStart;
};

}  // namespace tickwise
