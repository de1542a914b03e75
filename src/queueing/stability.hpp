#pragma once

#include <span>
#include <vector>

#include "queueing/plan.hpp"
#include "queueing/totals.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// Finds the queues that grow without end. `batches` are always those of one replication.
class Stability {
 public:
  explicit Stability(const Plan& plan);

  /// The stations that are offered more work than they can do.
  [[nodiscard]] std::vector<Index> overloaded(std::span<const Batch> batches) const;
  /// Those, and the gates whose backlog grew all along in a model that does not change with time.
  [[nodiscard]] std::vector<Index> unstable_gates(std::span<const Batch> batches) const;
  /// Whether a station has a long queue and has not been idle for half the run.
  [[nodiscard]] bool is_in_doubt(std::span<const Batch> batches) const;

  void name(const std::vector<Index>& gates, Result& result) const;
  /// Names them, and makes the means that they spoil infinite.
  void mark(const std::vector<Index>& gates, std::span<const Batch> batches, Result& result) const;

 private:
  /// The gates that can grow, and have far more jobs than servers.
  [[nodiscard]] std::vector<Index> crowded(const Batch& last) const;
  [[nodiscard]] bool can_grow(const StationPlan& station) const;
  [[nodiscard]] std::vector<Index> spoiled_places(Index gate, const Batch& last) const;

  const Plan* plan_;
  std::vector<double> loads_;  ///< by station, counting only the work that is certain to come
};

}  // namespace tickwise::queueing
