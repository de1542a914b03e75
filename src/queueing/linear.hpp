#pragma once

#include <span>
#include <vector>

#include "queueing/parallel.hpp"
#include "queueing/plan.hpp"
#include "tickwise/queueing/solve.hpp"

namespace tickwise::queueing {

struct MatrixEntry {
  Index row;
  Index column;
  double value;
};

/// Replaces each right-hand side by its solution, or by NaN if the matrix is singular.
void solve_in_place(std::span<const MatrixEntry> matrix, std::vector<std::vector<double>>& sides);

/// The generator of a chain by the rates into each state, which is how its equations read.
class Balance {
 public:
  explicit Balance(const SparseRows& generator);

  [[nodiscard]] const SparseRows& inflow() const { return inflow_; }

  /// Turns weights on the one closed class of states, and zeros elsewhere, into the steady state.
  void settle(std::vector<double>& probabilities, const Poll& poll) const;
  /// The flow that is out of balance, as a share of all flow.
  [[nodiscard]] double residual(const std::vector<double>& probabilities) const;
  /// Moves the probabilities on by `time`.
  void evolve(std::vector<double>& probabilities, double time, const Poll& poll) const;

 private:
  SparseRows inflow_;
  std::vector<double> outflow_;  ///< the rate of leaving each state
};

}  // namespace tickwise::queueing
