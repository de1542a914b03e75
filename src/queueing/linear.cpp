#include "queueing/linear.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseLU>
#include <algorithm>
#include <cmath>
#include <future>
#include <thread>

#include "core/require.hpp"

namespace tickwise::queueing {
namespace {

using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Columns = Eigen::SparseMatrix<double>;
using Vector = Eigen::VectorXd;

constexpr double kGoodResidual = 1e-12;

Eigen::Map<const Rows> view_of(const SparseRows& rows) {
  const auto size = static_cast<Eigen::Index>(rows.size());
  return {size,
          size,
          std::ssize(rows.values),
          rows.starts.data(),
          rows.columns.data(),
          rows.values.data()};
}

Eigen::Map<Vector> view_of(std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

void normalize(Eigen::Map<Vector> probabilities) {
  probabilities = probabilities.cwiseMax(0);
  probabilities /= probabilities.sum();
}

/// One Gauss-Seidel sweep, as a preconditioner for Eigen. States are numbered in the order found,
/// so most flow runs forwards, and a sweep carries it all the way.
class Sweep {
 public:
  template <class Matrix>
  Sweep& compute(const Matrix& /*matrix*/) {
    return *this;
  }
  static Eigen::ComputationInfo info() { return Eigen::Success; }

  [[nodiscard]] Vector solve(const Vector& side) const {
    (*poll)();
    return view_of(*rows).triangularView<Eigen::Lower>().solve(side);
  }

  const SparseRows* rows = nullptr;
  const Poll* poll = nullptr;
};

/// Inverse iteration. Unlike fixing one probability, it copes with a range of 1e300 and more.
Vector by_inverse_iteration(Columns shifted, const Vector& rates, Vector x) {
  shifted.diagonal() *= 1 + 1e-13;
  Eigen::SparseLU<Columns> factors;
  factors.setPivotThreshold(0);  // the diagonal is safe here, and keeps tiny probabilities accurate
  factors.compute(shifted);
  for (int round = 0; round < 60 && factors.info() == Eigen::Success; ++round) {
    const Vector before = x;
    x = factors.solve(Vector(before.cwiseProduct(rates)));
    normalize({x.data(), x.size()});
    if (((x - before).array().abs() <= (1e-12 * x.array()) + 1e-200).all()) {
      break;
    }
  }
  return x;
}

void solve_directly(const SparseRows& inflow, const std::vector<double>& outflow,
                    std::vector<double>& probabilities, const Poll& poll) {
  Columns matrix = -view_of(inflow);
  Vector rates = Vector::Map(outflow.data(), std::ssize(outflow));
  // Eigen cannot be stopped while it factors. So a thread does that, on copies, and if the caller
  // gives up it is left to finish alone.
  std::packaged_task task(by_inverse_iteration);
  std::future<Vector> solution = task.get_future();
  std::thread worker(std::move(task), std::move(matrix), std::move(rates),
                     Vector(view_of(probabilities)));
  try {
    while (solution.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
      poll();
    }
  } catch (...) {
    worker.detach();
    throw;
  }
  worker.join();
  view_of(probabilities) = solution.get();
}

}  // namespace

void solve_in_place(std::span<const MatrixEntry> matrix, std::vector<std::vector<double>>& sides) {
  std::vector<Eigen::Triplet<double>> entries;
  for (const auto& [row, column, value] : matrix) {
    entries.emplace_back(row, column, value);
  }
  Columns columns(std::ssize(sides.front()), std::ssize(sides.front()));
  columns.setFromTriplets(entries.begin(), entries.end());
  Eigen::SparseLU<Columns> factors;
  factors.compute(columns);
  for (std::vector<double>& side : sides) {
    if (factors.info() == Eigen::Success) {
      view_of(side) = factors.solve(Vector(view_of(side)));
    } else {
      std::ranges::fill(side, kUnknown);
    }
  }
}

Balance::Balance(const SparseRows& generator) : outflow_(generator.size()) {
  const Rows transposed = view_of(generator).transpose();
  const std::span columns(transposed.innerIndexPtr(), generator.values.size());
  const std::span values(transposed.valuePtr(), generator.values.size());
  const std::span starts(transposed.outerIndexPtr(), generator.starts.size());
  inflow_ = {{starts.begin(), starts.end()},
             {columns.begin(), columns.end()},
             {values.begin(), values.end()}};
  view_of(outflow_) = -transposed.diagonal();
}

double Balance::residual(const std::vector<double>& probabilities) const {
  const Eigen::Map<const Vector> x(probabilities.data(), std::ssize(probabilities));
  const Vector imbalance = view_of(inflow_) * x;
  return imbalance.lpNorm<1>() / x.dot(Eigen::Map<const Vector>(outflow_.data(), x.size()));
}

void Balance::settle(std::vector<double>& probabilities, const Poll& poll) const {
  const auto size = static_cast<double>(outflow_.size());
  normalize(view_of(probabilities));
  // Factors of a chain in few dimensions stay sparse, and iteration is slow on just those.
  double band = 0;
  for (std::size_t state = 0; state < outflow_.size(); ++state) {
    band = std::max(band, static_cast<double>(state) - inflow_.columns_of(state).front());
  }
  const double work =
      std::min(size * band * band, (40 * band * band * band) + (100 * size * std::sqrt(band)));
  if (work < 1e8 || band * band < 4 * size) {
    solve_directly(inflow_, outflow_, probabilities, poll);
    if (residual(probabilities) < kGoodResidual) {
      return;
    }
  }
  Eigen::BiCGSTAB<Rows, Sweep> solver;
  solver.preconditioner().rows = &inflow_;
  solver.preconditioner().poll = &poll;
  solver.compute(view_of(inflow_));
  solver.setMaxIterations(500);
  Eigen::Map<Vector> x = view_of(probabilities);
  std::vector<double> best = probabilities;
  double least = residual(probabilities);
  for (int stalls = 0; stalls < 4 && !(least < kGoodResidual);) {
    // The equations are singular but consistent, so this solves for a correction.
    solver.setTolerance(std::clamp(0.2 * kGoodResidual / least, 1e-13, 0.01));
    x += solver.solve(Vector(-(view_of(inflow_) * x)));
    x *= x.sum() < 0 ? -1 : 1;
    normalize(x);
    const double now = residual(probabilities);
    stalls += now < least / 2 ? 0 : 1;
    if (now < least) {
      least = now;
      best = probabilities;
    } else if (std::isnan(now)) {
      break;
    }
  }
  probabilities = std::move(best);
  if (!(least < kGoodResidual) && work < 1e12) {
    solve_directly(inflow_, outflow_, probabilities, poll);
  }
}

void Balance::evolve(std::vector<double>& probabilities, double time, const Poll& poll) const {
  // Uniformization: the chain takes a Poisson number of steps of one rate, some of them idle.
  const double rate = 1.02 * std::ranges::max(outflow_);
  const double mean = rate * time;
  if (mean == 0) {
    return;
  }
  if (mean * (static_cast<double>(inflow_.values.size()) + 100) > 1e11) {
    refuse(
        "a step of {} takes {:.2g} products with a generator of {} entries, which is too "
        "many; ask for earlier times, or for the steady state",
        to_string(Duration{time}), mean, inflow_.values.size());
  }
  const double spread = (9 * std::sqrt(mean)) + 30;  // leaves out less than 1e-16
  Vector x = view_of(probabilities);
  Vector flow(x.size());
  Eigen::Map<Vector> sum = view_of(probabilities);
  sum.setZero();
  const auto first = static_cast<std::int64_t>(std::max(0.0, mean - spread));
  double weight = 1e-100;  // of each number of steps, up to a factor
  for (std::int64_t steps = 0; static_cast<double>(steps) < mean + spread; ++steps) {
    if (steps >= first) {
      sum += weight * x;
      weight *= mean / static_cast<double>(steps + 1);
    }
    flow.noalias() = view_of(inflow_) * x;
    x += flow / rate;
    poll();
  }
  normalize(sum);
}

}  // namespace tickwise::queueing
