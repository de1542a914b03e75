#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/core/units.hpp"

namespace tickwise::net {

template <class Tag>
struct Id {
  std::uint32_t index = 0;

  friend constexpr auto operator<=>(Id, Id) = default;
};

using HostId = Id<struct HostTag>;
/// A host or a switch. The hosts come first, so host i is node i.
using NodeId = Id<struct NodeTag>;
/// One direction of a cable.
using LinkId = Id<struct LinkTag>;

inline constexpr std::int64_t kMaxHosts = 2'000'000;
inline constexpr std::int64_t kMaxLinks = 16'000'000;

struct LinkSpec {
  Rate bandwidth = 100_Gbps;
  Duration latency = 1_us;
  /// Each flow may use the whole bandwidth, whatever the others do. Packets cannot model that.
  bool is_fat_pipe = false;
};

/// How traffic chooses among routes that are equally good.
enum class Routing : std::uint8_t {
  ecmp,           ///< by a hash of the connection
  deterministic,  ///< by the destination alone
  spray,          ///< by a hash of the packet
};

/// In place of a hash, this selects the deterministic route.
inline constexpr std::uint64_t kByDestination = std::numeric_limits<std::uint64_t>::max();

/// Chooses the way forward, one node at a time. Many threads call it at once.
class Router {
 public:
  static constexpr std::uint32_t kNoRoute = std::numeric_limits<std::uint32_t>::max();

  Router() = default;
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  virtual ~Router() = default;

  /// A position among the node's outgoing links, or `kNoRoute`. `entropy` picks among equals.
  [[nodiscard]] virtual std::uint32_t next_port(NodeId node, HostId destination,
                                                std::uint64_t entropy) const = 0;
  /// The port on the deterministic route.
  [[nodiscard]] virtual std::uint32_t fixed_port(NodeId node, HostId destination) const {
    return next_port(node, destination, mix_bits(destination.index));
  }
};

/// Which nodes the links join. Packets need it; models that only share capacity do not.
struct SwitchGraph {
  /// Node n's outgoing links, its ports, are those from `first_link[n]` up to `first_link[n + 1]`.
  std::vector<std::uint32_t> first_link;
  std::vector<NodeId> link_target;
  std::vector<std::string> node_names;
  std::unique_ptr<const Router> router;

  [[nodiscard]] std::uint32_t node_count() const {
    return static_cast<std::uint32_t>(node_names.size());
  }
  /// The node that a link starts at.
  [[nodiscard]] NodeId source_of(LinkId link) const;

  [[nodiscard]] std::uint32_t port(NodeId node, HostId destination, std::uint64_t entropy) const {
    return entropy == kByDestination ? router->fixed_port(node, destination)
                                     : router->next_port(node, destination, entropy);
  }

  /// Offers `take` each link on the way. Returns false if it declines one, or there is no way.
  template <class Take>
  [[nodiscard]] bool walk(NodeId node, HostId destination, std::uint64_t entropy, Take take) const {
    while (node.index != destination.index) {
      const std::uint32_t chosen = port(node, destination, entropy);
      const LinkId link{first_link[node.index] + chosen};
      if (chosen == Router::kNoRoute || !take(link)) {
        return false;
      }
      node = link_target[link.index];
    }
    return true;
  }
};

/// For a topology whose links do not take their names from the nodes that they join.
struct Names {
  std::vector<std::string> hosts;
  std::vector<std::string> links;
};

/// Links with a capacity, and a function that gives the links between two hosts. It is immutable
/// and cheap to copy.
class Topology {
 public:
  /// Appends the links from `source` to `destination`, or returns false if there is no way. From a
  /// host to itself that is its loopback, if it has one.
  using RouteFunction = std::function<bool(HostId source, HostId destination, std::uint64_t entropy,
                                           std::vector<LinkId>& route)>;

  Topology(std::uint32_t host_count, std::vector<LinkSpec> links, RouteFunction route);
  Topology(std::uint32_t host_count, std::vector<LinkSpec> links, SwitchGraph graph);
  /// Flows follow `route`. Packets follow the graph, which may leave out the last links.
  Topology(Names names, std::vector<LinkSpec> links, RouteFunction route,
           std::optional<SwitchGraph> graph);

  [[nodiscard]] std::uint32_t host_count() const { return host_count_; }
  [[nodiscard]] std::span<const LinkSpec> links() const { return *links_; }
  [[nodiscard]] const LinkSpec& link(LinkId id) const { return (*links_)[id.index]; }
  /// Null if the topology has routes but no switches.
  [[nodiscard]] const SwitchGraph* graph() const { return graph_.get(); }

  /// Null unless the topology was given them.
  [[nodiscard]] const Names* names() const { return names_.get(); }
  /// A copy whose routes are those of its switches. It is an error if there are none.
  [[nodiscard]] Topology switched() const;

  /// Replaces `route` with the links from `source` to `destination`. Returns false if there is no
  /// way.
  bool route(HostId source, HostId destination, std::uint64_t entropy,
             std::vector<LinkId>& route) const;

  /// The rate at which a host can send: over all its links or, without switches, to the next host.
  [[nodiscard]] Rate host_rate(HostId host) const;

 private:
  std::uint32_t host_count_;
  std::shared_ptr<const std::vector<LinkSpec>> links_;
  std::shared_ptr<const SwitchGraph> graph_;
  std::shared_ptr<const Names> names_;
  RouteFunction route_;
};

}  // namespace tickwise::net
