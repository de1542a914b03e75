#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

/// Equal hosts, wired and routed as in SimGrid's `<cluster>`.
struct Cluster {
  enum class Shape : std::uint8_t { flat, torus, fat_tree, dragonfly };

  std::string name;
  std::vector<std::string> hosts;
  /// Of a flat cluster: the gateway to other zones.
  std::string router{};
  LinkSpec link{};
  bool is_split_duplex = true;
  std::optional<LinkSpec> backbone{};
  std::optional<LinkSpec> loopback{};
  /// Of everything that enters, leaves or passes through one host or switch.
  std::optional<Rate> limiter{};
  Shape shape = Shape::flat;
  /// SimGrid's `topo_parameters`: a list for each part between semicolons.
  std::vector<std::vector<std::int64_t>> parameters{};
};

/// A route within a zone. Between two zones inside it, it leaves and enters by their gateways.
struct ListedRoute {
  struct Hop {
    std::string link;
    /// The half of a split-duplex link.
    std::optional<bool> is_up{};
  };

  std::string source;
  std::string destination;
  std::vector<Hop> hops;
  bool is_symmetrical = true;
  std::string source_gateway{};
  std::string destination_gateway{};
};

/// Builds a topology from nested zones, in SimGrid's terms. Hosts are numbered as they are added.
class Platform {
 public:
  enum class ZoneRouting : std::uint8_t {
    full,   ///< only the routes that are listed
    floyd,  ///< chains of them, with the fewest links
  };

  Platform();
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;
  ~Platform();

  void begin_zone(const std::string& name, ZoneRouting routing);
  void end_zone();

  // These add to the innermost zone.

  void add_host(const std::string& name);
  void add_router(const std::string& name);
  void add_link(const std::string& name, LinkSpec link, bool is_split_duplex);
  void add_route(const ListedRoute& route);
  void add_cluster(const Cluster& cluster);

  /// It leaves the platform empty.
  Topology finish();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace tickwise::net
