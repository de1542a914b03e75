#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/topology.hpp"

namespace tickwise::net {

/// Cables turned into links. A node's ports are in the order that its cables were listed.
struct Wiring {
  Wiring(std::vector<std::string> node_names, std::span<const Cable> cables);

  std::vector<LinkSpec> links;
  SwitchGraph graph;  ///< without its router
};

/// Routes by the paths of fewest hops that pass through no host.
std::unique_ptr<const Router> shortest_paths(const SwitchGraph& graph, std::uint32_t host_count);

/// "host0" and so on, then "switch0" and so on, for a builder that has checked the counts.
std::vector<std::string> numbered_nodes(std::int64_t hosts, std::int64_t switches = 0);

/// ECMP: one of `count` ways. Each node hashes differently, or its choice would follow the last's.
inline std::uint32_t pick_among_equals(NodeId node, std::uint64_t entropy, std::uint32_t count) {
  const std::uint64_t hash = mix_bits(entropy + (node.index * 0x632be59bd9b4e019U));
  return static_cast<std::uint32_t>(((hash >> 32U) * count) >> 32U);
}

}  // namespace tickwise::net
