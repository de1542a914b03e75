#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tickwise/net/platform.hpp"

namespace tickwise::net {

/// The two directions of a cable, which are the same link unless it is split.
struct Duplex {
  LinkId up;
  LinkId down;
};

/// The links of a platform.
struct PlatformLinks {
  /// The nodes of its cluster that a link joins, if it is one direction between two.
  struct Ends {
    NodeId from;
    NodeId to;
  };

  LinkId add(std::string name, LinkSpec spec);
  Duplex add_cable(const std::string& name, LinkSpec spec, bool is_split,
                   std::optional<Ends> upwards = {});

  std::vector<LinkSpec> specs;
  std::vector<std::string> names;
  std::vector<std::optional<Ends>> ends;
  std::size_t loopback_count = 0;
};

/// Appends the links between two members of a cluster. Its hosts come first, and then its router.
using ClusterRoutes =
    std::function<void(std::uint32_t from, std::uint32_t to, std::vector<LinkId>&)>;

/// Adds a cluster's links.
ClusterRoutes wire_cluster(const Cluster& cluster, PlatformLinks& links);

}  // namespace tickwise::net
