// The distributions that are given as matrices of rates.

#include <Eigen/LU>
#include <numeric>
#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/core/distribution.hpp"

namespace tickwise {
namespace {

constexpr double kRounding = 1e-6;  // of rates and probabilities, as people and files give them

Eigen::MatrixXd checked(const Matrix& rows, std::size_t size, std::string_view what) {
  require_between(std::ssize(rows), 1, Phases::kLimit, formatted("{}: the phases", what));
  const auto n = static_cast<Eigen::Index>(size);
  Eigen::MatrixXd matrix(n, n);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows.size() != size || rows[i].size() != size) {
      refuse("{0} must be {1} by {1}, got {2} rows, one of them with {3} entries", what, size,
             rows.size(), rows[i].size());
    }
    matrix.row(static_cast<Eigen::Index>(i)) = Eigen::RowVectorXd::Map(rows[i].data(), n);
  }
  if (!matrix.allFinite()) {
    refuse("{} must be finite", what);
  }
  return matrix;
}

/// `silent` has the rates within a sample, and `ending` those that end one.
Phases phases_of(const Eigen::RowVectorXd& first, const Eigen::MatrixXd& silent,
                 const Eigen::MatrixXd& ending, std::string_view what) {
  const auto n = static_cast<std::uint32_t>(silent.rows());
  Phases phases;
  std::vector<Choice::Outcome> starts;
  for (std::uint32_t i = 0; i < n; ++i) {
    std::vector<Choice::Outcome> steps;
    for (std::uint32_t j = 0; j < n + ending.cols(); ++j) {
      if (j != i) {
        steps.push_back({j, j < n ? silent(i, j) : ending(i, j - n)});
        require_at_least(steps.back().probability, 0,
                         formatted("{}: a rate in row {}", what, i + 1));
      }
    }
    if (!(silent(i, i) < 0) ||
        std::abs(silent.row(i).sum() + ending.row(i).sum()) > -kRounding * silent(i, i)) {
      refuse("{}: the diagonal of row {} must be minus the rate of leaving that phase, got {}",
             what, i + 1, silent(i, i));
    }
    starts.push_back({i, first(i)});
    phases.rates.push_back(-silent(i, i));
    phases.next.emplace_back(std::move(steps));
  }
  phases.first = Choice(std::move(starts));
  return phases;
}

/// The mean time in each phase, by the phase that a sample starts in.
Eigen::MatrixXd occupancy(const Eigen::MatrixXd& silent, std::string_view what) {
  const Eigen::FullPivLU<Eigen::MatrixXd> factors(-silent);
  if (!factors.isInvertible()) {
    refuse("{}: from some phase, a sample never ends", what);
  }
  return factors.inverse();
}

std::pair<double, double> moments(const Eigen::RowVectorXd& first, const Eigen::MatrixXd& times) {
  const Eigen::RowVectorXd spent = first.lazyProduct(times);
  const double mean = spent.sum();
  return {mean, (2 * spent.lazyProduct(times).sum()) - (mean * mean)};
}

}  // namespace

Distribution Distribution::walking(double mean, double variance, Phases phases, Kind kind) {
  const auto walk = std::make_shared<const Phases>(std::move(phases));
  Distribution made(mean, variance,
                    [walk, kind](RandomStream& stream, std::size_t& at, std::span<double> samples) {
                      const std::size_t n = walk->rates.size();
                      for (double& sample : samples) {
                        if (at >= n || kind == Kind::independent) {
                          at = walk->first.draw(stream);
                        }
                        for (sample = 0; at < n; at = walk->next[at].draw(stream)) {
                          sample += stream.exponential() / walk->rates[at];
                        }
                        at -= n;
                      }
                    });
  made.kind_ = walk->rates.size() == 1 ? Kind::independent : kind;
  made.phases_ = walk;
  return made;
}

Distribution Distribution::phase_type(const std::vector<double>& initial, const Matrix& generator) {
  const Eigen::MatrixXd silent = checked(generator, initial.size(), "PhaseType: generator");
  for (const double probability : initial) {
    require_at_least(probability, 0, "PhaseType: an initial probability");
  }
  const Eigen::RowVectorXd first = Eigen::RowVectorXd::Map(initial.data(), silent.rows());
  if (std::abs(first.sum() - 1) > kRounding) {
    refuse("PhaseType: initial must sum to 1, got {}", first.sum());
  }
  const Eigen::VectorXd exits = -silent.rowwise().sum();
  const Eigen::MatrixXd ending =
      (exits.array() > -1e-14 * silent.diagonal().array()).select(exits, 0);
  Phases phases = phases_of(first, silent, ending, "PhaseType");
  const auto [mean, variance] = moments(first / first.sum(), occupancy(silent, "PhaseType"));
  return walking(mean, variance, std::move(phases), Kind::independent);
}

Distribution Distribution::markovian_arrivals(const Matrix& d0, const Matrix& d1) {
  const Eigen::MatrixXd silent = checked(d0, d0.size(), "MAP: d0");
  const Eigen::MatrixXd ending = checked(d1, d0.size(), "MAP: d1");
  const Eigen::Index n = silent.rows();
  std::ignore = phases_of(Eigen::RowVectorXd::Ones(n), silent, ending, "MAP");
  const Eigen::MatrixXd times = occupancy(silent, "MAP");

  // The first sample starts in the phase that an arrival typically leaves the process in.
  Eigen::MatrixXd balance = (silent + ending) / -silent.diagonal().minCoeff();
  balance.col(0).setOnes();
  const Eigen::FullPivLU<Eigen::MatrixXd> factors(balance);
  if (!factors.isInvertible()) {
    refuse("MAP: its phases fall into groups that never reach each other");
  }
  const Eigen::MatrixXd inverse = factors.inverse();
  Eigen::RowVectorXd first = inverse.row(0).lazyProduct(ending);
  first /= first.sum();
  const auto [mean, variance] = moments(first, times);
  return walking(mean, variance, phases_of(first, silent, ending, "MAP"), Kind::markovian);
}

}  // namespace tickwise
