#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

/// A full-duplex cable, which makes one link in each direction.
struct Cable {
  NodeId a;
  NodeId b;
  LinkSpec link{};
};

/// Any graph, with parallel cables allowed. The first `host_count` of the named nodes are hosts.
/// Routes are the paths of fewest hops that pass through no host, chosen among by ECMP.
Topology from_edges(std::int64_t host_count, std::vector<std::string> node_names,
                    std::span<const Cable> cables);

}  // namespace tickwise::net
