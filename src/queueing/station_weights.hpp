#pragma once

#include <algorithm>
#include <vector>

#include "queueing/wide.hpp"

namespace tickwise::queueing {

using Values = std::vector<Wide>;

/// A station's weight for holding k jobs in some order is `head[k]` times their demands.
/// Beyond the end, each further job divides it by `top_rate`.
struct StationWeights {
  Values head;
  double top_rate = 1;

  /// Sums over the open jobs that can be there too, whose demand is `load` a second, and gives the
  /// weights of 0 to `most` closed jobs.
  [[nodiscard]] StationWeights with_open(double load, std::size_t most) const {
    const std::size_t last = head.size() - 1;
    if (load == 0) {
      return *this;
    }
    StationWeights sums{Values(std::min(last, most) + 1), top_rate - load};
    Wide tail;  // over `last` jobs and more, by Pascal's rule from that of one closed job fewer
    for (std::size_t k = 0; k < sums.head.size(); ++k) {
      Wide ways = 1;  // (n choose k) load^(n - k)
      for (std::size_t n = k; n < last; ++n) {
        sums.head[k] += ways * head[n];
        ways = ways * (load * static_cast<double>(n + 1) / static_cast<double>(n + 1 - k));
      }
      tail = (ways * head[last] * top_rate + tail) / sums.top_rate;
      sums.head[k] += tail;
    }
    return sums;
  }

  [[nodiscard]] Values first(std::size_t count) const {
    Values all = head;
    while (all.size() < count) {
      all.push_back(all.back() / top_rate);
    }
    return all;
  }
};

}  // namespace tickwise::queueing
