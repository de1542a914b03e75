#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// The jobs that pass one point, in order. Columns that a point has no use for stay empty.
struct JobStream {
  std::vector<double> arrivals;
  std::vector<double> births;
  std::vector<double> departures;
  std::vector<double> waits;
  std::vector<Index> targets;
  std::size_t routed = 0;   ///< those that have been passed on
  std::size_t counted = 0;  ///< those that are in the ledger

  [[nodiscard]] std::size_t end_before(double time) const {
    const auto first = departures.begin() + static_cast<std::ptrdiff_t>(counted);
    return static_cast<std::size_t>(std::lower_bound(first, departures.end(), time) -
                                    departures.begin());
  }

  void drop_counted() {
    if (counted < departures.size() / 2) {
      return;
    }
    const auto drop = [&](auto& column) {
      const auto count = static_cast<std::ptrdiff_t>(std::min(counted, column.size()));
      column.erase(column.begin(), column.begin() + count);
    };
    drop(arrivals);
    drop(births);
    drop(departures);
    drop(waits);
    drop(targets);
    routed -= std::exchange(counted, 0);
  }
};

}  // namespace tickwise::queueing
