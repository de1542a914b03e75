#pragma once

#include <cstdint>
#include <optional>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

struct FatTreeOptions {
  /// Ports a switch. There are k pods and k^3 / 4 hosts.
  std::int64_t k = 4;
  /// Multiplies the hosts under each edge switch, and leaves the fabric above as it is.
  double oversubscription = 1;
  LinkSpec link{};
};

/// The three-tier fat tree of Al-Fares, Loukissas and Vahdat (2008).
Topology fat_tree(const FatTreeOptions& options);

struct LeafSpineOptions {
  std::int64_t leaves = 2;
  std::int64_t spines = 2;
  std::int64_t hosts_per_leaf = 2;
  LinkSpec link{};
  /// Between leaves and spines; by default the same as `link`.
  std::optional<LinkSpec> uplink{};
};

/// Every leaf switch has one cable to every spine switch.
Topology leaf_spine(const LeafSpineOptions& options);

struct StarOptions {
  std::int64_t hosts = 2;
  LinkSpec link{};
};

/// All hosts on one switch.
Topology star(const StarOptions& options);

struct DumbbellOptions {
  /// Host i on the left faces host `pairs` + i on the right.
  std::int64_t pairs = 1;
  LinkSpec link{};
  /// Between the two switches; by default the same as `link`.
  std::optional<LinkSpec> bottleneck{};
};

/// Two switches with hosts, joined by one cable.
Topology dumbbell(const DumbbellOptions& options);

}  // namespace tickwise::net
