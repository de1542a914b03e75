#pragma once

#include <span>
#include <vector>

#include "queueing/plan.hpp"
#include "queueing/totals.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// Finds the queues that grow without end in a model whose parameters do not change with time.
class Stability {
 public:
  explicit Stability(const Plan& plan);

  /// The gates that are unstable, by their offered load or by how they grew over one replication.
  [[nodiscard]] std::vector<Index> unstable_gates(std::span<const Batch> batches) const;
  /// Names them in the result, and makes the means that they spoil infinite.
  void mark(const std::vector<Index>& gates, std::span<const Batch> batches, Result& result) const;

 private:
  [[nodiscard]] bool can_grow(Index gate) const;
  [[nodiscard]] std::vector<Index> spoiled_places(Index gate, const Batch& last) const;

  const Plan* plan_;
  std::vector<double> loads_;  ///< by station, counting only the work that is certain to come
};

}  // namespace tickwise::queueing
