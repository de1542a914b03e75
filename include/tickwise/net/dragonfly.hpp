#pragma once

#include <cstdint>
#include <optional>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

struct DragonflyOptions {
  std::int64_t groups = 5;
  std::int64_t routers_per_group = 4;
  std::int64_t hosts_per_router = 2;
  /// By default the fewest that join all the groups. Every pair of groups gets as many cables as
  /// that allows for all.
  std::optional<std::int64_t> global_links_per_router{};
  /// Routes between groups pass through a third, chosen by hash (Valiant, 1982).
  bool valiant = false;
  LinkSpec link{};
  /// Between groups; by default the same as `link`.
  std::optional<LinkSpec> global_link{};
};

/// Fully connected groups of fully connected routers (Kim, Dally, Scott and Abts, 2008).
Topology dragonfly(const DragonflyOptions& options);

}  // namespace tickwise::net
