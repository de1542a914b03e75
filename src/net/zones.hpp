#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "net/platform_links.hpp"

namespace tickwise::net {

/// Routes through nested zones. A *point* is a host, a router or a zone, and a *member* of the zone
/// around it. Point 0 is the zone around everything.
class Zones {
 public:
  using Point = std::uint32_t;

  /// A listed route, between the points where it leaves one member and enters another.
  struct Leg {
    Point exit;
    Point entry;
    std::vector<LinkId> links;
  };

  Point add(Point zone);
  /// Returns false if those members have a route already.
  bool add_leg(Point from, Point to, Leg leg);
  void route_as_cluster(Point zone, ClusterRoutes routes) {
    rules_[zone].cluster = std::move(routes);
  }
  /// Joins the zone's legs into the chains with the fewest links.
  void chain_legs(Point zone);

  [[nodiscard]] Point zone_of(Point point) const { return points_[point].zone; }
  [[nodiscard]] bool is_within(Point point, Point zone) const;
  [[nodiscard]] std::uint32_t depth(Point point) const { return points_[point].depth; }

  /// Appends the links, or returns false if there is no way.
  bool route(Point from, Point to, std::vector<LinkId>& links) const;

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  struct Place {
    Point zone = 0;
    std::uint32_t position = 0;  ///< among its zone's members
    std::uint32_t depth = 0;
  };

  struct Rule {
    std::uint32_t members = 0;
    ClusterRoutes cluster;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Leg> legs;  ///< by position
    /// If legs are chained: by source and destination, the member before the destination.
    std::vector<std::uint32_t> before;

    /// The last first.
    [[nodiscard]] std::vector<const Leg*> legs_between(std::uint32_t from, std::uint32_t to) const;
  };

  std::vector<Place> points_{Place{}};
  std::map<Point, Rule> rules_;
};

}  // namespace tickwise::net
