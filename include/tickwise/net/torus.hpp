#pragma once

#include <cstdint>
#include <vector>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

struct TorusOptions {
  /// The switches along each. The first varies fastest in their numbers.
  std::vector<std::int64_t> dimensions{4, 4};
  std::int64_t hosts_per_switch = 1;
  LinkSpec link{};
};

/// Rings of switches in every dimension. A route takes the dimensions in order, each the short way.
Topology torus(const TorusOptions& options);

}  // namespace tickwise::net
