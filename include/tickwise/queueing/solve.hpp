#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tickwise/queueing/network.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

inline constexpr std::int64_t kDefaultMaxStates = 5'000'000;

struct SolveOptions {
  /// "mva" or "ctmc". By default the first, where the network has a product form.
  std::optional<std::string> method{};
  /// Solve for these instants, in seconds, instead of the steady state.
  std::vector<double> times{};
  std::int64_t max_states = kDefaultMaxStates;
  /// It is given the states found so far.
  Progress progress{};
};

/// The exact figures. If the network allows neither method, the error says why.
Result solve(const Network& network, const SolveOptions& options = {});

/// A square matrix in compressed sparse rows.
struct SparseRows {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const int> columns_of(std::size_t row) const {
    return {columns.begin() + starts[row], columns.begin() + starts[row + 1]};
  }
};

struct MarkovChain {
  SparseRows generator;
  std::vector<double> initial;  ///< the probability of each state at time 0
  /// The jobs by state, station and class.
  std::vector<std::int32_t> counts;
};

MarkovChain markov_chain(const Network& network, std::int64_t max_states = kDefaultMaxStates,
                         const Progress& progress = {});

}  // namespace tickwise::queueing
