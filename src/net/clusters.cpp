// The four shapes of SimGrid's clusters. Their routes are those that SimGrid 3.32 takes, where
// those are odd too, so that a platform gives the same times in both.

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "net/platform_links.hpp"

namespace tickwise::net {
namespace {

using Route = std::vector<LinkId>;
using Counts = std::vector<std::uint32_t>;

/// The limiters of a cluster's hosts and then its switches, if it has any.
class Limiters {
 public:
  Limiters() = default;
  Limiters(const Cluster& cluster, PlatformLinks& links, std::uint32_t count) {
    for (std::uint32_t node = 0; cluster.limiter && node < count; ++node) {
      links_.push_back(
          links.add(formatted("{}_limiter_{}", cluster.name, node), {*cluster.limiter, 0_s}));
    }
  }

  void pass_through(std::uint32_t node, Route& route) const {
    if (!links_.empty()) {
      route.push_back(links_[node]);
    }
  }

 private:
  std::vector<LinkId> links_;
};

/// `width` cables act as one link.
Duplex join(const Cluster& cluster, PlatformLinks& links, std::uint32_t from, std::uint32_t to,
            std::uint32_t width = 1) {
  LinkSpec link = cluster.link;
  link.bandwidth.bits_per_second *= width;
  return links.add_cable(
      formatted("{}_link_{}_from_{}_to_{}", cluster.name, links.specs.size(), from, to), link,
      cluster.is_split_duplex, PlatformLinks::Ends{{from}, {to}});
}

std::uint32_t host_count(const Cluster& cluster) {
  return static_cast<std::uint32_t>(cluster.hosts.size());
}

/// The parameters, if they have lists of these lengths.
std::vector<Counts> parameters_of(const Cluster& cluster, const std::vector<std::size_t>& lengths,
                                  const char* example) {
  std::vector<Counts> lists;
  for (const std::vector<std::int64_t>& list : cluster.parameters) {
    Counts& counts = lists.emplace_back();
    for (const std::int64_t count : list) {
      require_between(count, 1, kMaxHosts, "a number in topo_parameters");
      counts.push_back(static_cast<std::uint32_t>(count));
    }
  }
  if (!std::ranges::equal(lists, lengths, {}, &Counts::size)) {
    refuse(R"(topo_parameters must look like "{}")", example);
  }
  return lists;
}

std::uint32_t product(std::span<const std::uint32_t> counts) {
  std::int64_t all = 1;
  for (const std::uint32_t count : counts) {
    require_between(all *= count, 1, kMaxHosts, "a product of topo_parameters");
  }
  return static_cast<std::uint32_t>(all);
}

void require_hosts(const Cluster& cluster, std::uint32_t needed) {
  if (host_count(cluster) != needed) {
    refuse("topo_parameters are for {} hosts, but radical lists {}", needed, host_count(cluster));
  }
}

ClusterRoutes flat(const Cluster& cluster, PlatformLinks& links) {
  const std::uint32_t hosts = host_count(cluster);
  std::optional<LinkId> backbone;
  if (cluster.backbone) {
    backbone = links.add(cluster.name + "_backbone", *cluster.backbone);
  }
  std::vector<Duplex> cables;
  cables.reserve(hosts);
  for (std::uint32_t host = 0; host < hosts; ++host) {
    cables.push_back(join(cluster, links, host, hosts));
  }
  return [=, limiters = Limiters(cluster, links, hosts)](std::uint32_t from, std::uint32_t to,
                                                         Route& route) {
    if (from < hosts) {
      limiters.pass_through(from, route);
      route.push_back(cables[from].up);
    }
    if (backbone) {
      route.push_back(*backbone);
    }
    // No link is used twice, even on the way from a host to itself.
    if (to < hosts && (to != from || cables[to].down != cables[to].up)) {
      route.push_back(cables[to].down);
    }
    if (to < hosts && to != from) {
      limiters.pass_through(to, route);
    }
  };
}

/// The hosts themselves are joined in rings, and pass traffic on.
ClusterRoutes torus(const Cluster& cluster, PlatformLinks& links) {
  const std::size_t rings = cluster.parameters.empty() ? 0 : cluster.parameters[0].size();
  const Counts sizes = parameters_of(cluster, {rings}, "3,2,2")[0];
  require_hosts(cluster, product(sizes));
  std::vector<Duplex> cables;  // by host, then ring; up is forwards
  for (std::uint32_t host = 0; host < host_count(cluster); ++host) {
    for (std::size_t ring = 0; ring < rings; ++ring) {
      cables.push_back(
          links.add_cable(formatted("{}_link_from_{}_along_{}", cluster.name, host, ring),
                          cluster.link, cluster.is_split_duplex));
    }
  }
  return [=, limiters = Limiters(cluster, links, host_count(cluster))](
             std::uint32_t at, std::uint32_t to, Route& route) {
    std::uint32_t stride = 1;
    for (std::size_t ring = 0; ring < rings; stride *= sizes[ring++]) {
      const std::uint32_t size = sizes[ring];
      const std::uint32_t goal = to / stride % size;
      std::uint32_t position = at / stride % size;
      const std::uint32_t reach = position + (size / 2);
      const bool forwards =
          (position < goal && goal <= reach) || (position > size / 2 && goal <= reach % size);
      while (position != goal) {
        const std::uint32_t next_position = (position + (forwards ? 1 : size - 1)) % size;
        const std::uint32_t next = at - (position * stride) + (next_position * stride);
        limiters.pass_through(at, route);
        route.push_back(forwards ? cables[(at * rings) + ring].up
                                 : cables[(next * rings) + ring].down);
        at = next;
        position = next_position;
      }
    }
    limiters.pass_through(to, route);
  };
}

/// A parallel-ports generalised fat tree (Zahavi, 2010). A node's number within its level has a
/// digit for each level: those below say which parent was taken, and the rest which children.
class FatTree {
 public:
  FatTree(const Cluster& cluster, PlatformLinks& links) {
    const bool has_levels = !cluster.parameters.empty() && !cluster.parameters[0].empty();
    const auto count = static_cast<std::size_t>(has_levels ? cluster.parameters[0][0] : 0);
    const auto lists = parameters_of(cluster, {1, count, count, count}, "2;4,4;1,2;1,2");
    require_hosts(cluster, product(lists[1]));
    std::uint32_t first = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t ways = product(std::span(lists[2]).first(i));
      Level& level =
          levels_.emplace_back(Level{lists[1][i], lists[2][i], lists[3][i], ways, first});
      const std::uint32_t size = product(Counts{ways, product(std::span(lists[1]).subspan(i))});
      require_between(std::int64_t{level.parents} * level.width, 1, kMaxLinks, "a node's cables");
      first += size;
      level.first_above = first;
      for (std::uint32_t node = 0; node < size; ++node) {
        for (std::uint32_t port = 0; port < level.ports(); ++port) {
          const std::uint32_t parent = level.parent(node, port % level.parents);
          level.cables.push_back(join(cluster, links, level.first + node, first + parent));
        }
      }
    }
    limiters_ = Limiters(cluster, links, first + product(lists[2]));
  }

  void operator()(std::uint32_t from, std::uint32_t to, Route& route) const {
    // Up by the destination, mod the ports, until it is below.
    std::size_t height = 0;
    std::uint32_t node = from;
    std::uint32_t hosts_below = 1;
    do {
      const Level& level = levels_[height++];
      const std::uint32_t port = to / level.ways % level.ports();
      limiters_.pass_through(level.first + node, route);
      route.push_back(level.cables[(node * level.ports()) + port].up);
      node = level.parent(node, port % level.parents);
      hosts_below *= level.children;
    } while (from / hosts_below != to / hosts_below);

    // Down, where SimGrid looks for a parallel cable from the port after the last that it took, and
    // goes by the source only if there is none.
    std::optional<std::uint32_t> last_port;
    while (height > 0) {
      const Level& level = levels_[--height];
      hosts_below /= level.children;
      const std::uint32_t digit = to / hosts_below % level.children;
      std::uint32_t cable =
          last_port ? (*last_port + level.children - digit) / level.children : level.width;
      cable = cable < level.width ? cable : from % level.width;
      last_port = (cable * level.children) + digit;
      const std::uint32_t child = level.child(node, digit);
      const std::uint32_t port = (cable * level.parents) + (node / level.ways % level.parents);
      route.push_back(level.cables[(child * level.ports()) + port].down);
      limiters_.pass_through(level.first_above + node, route);
      node = child;
    }
    limiters_.pass_through(to, route);
  }

 private:
  /// The nodes of one level, and their cables upwards.
  struct Level {
    std::uint32_t children;  ///< of each node above
    std::uint32_t parents;
    std::uint32_t width;  ///< cables to each parent
    std::uint32_t ways;   ///< to this level from a host
    std::uint32_t first;
    std::uint32_t first_above = 0;
    std::vector<Duplex> cables{};  ///< by node, then port

    [[nodiscard]] std::uint32_t ports() const { return parents * width; }
    [[nodiscard]] std::uint32_t parent(std::uint32_t node, std::uint32_t digit) const {
      return (node % ways) + (ways * (digit + (parents * (node / ways / children))));
    }
    [[nodiscard]] std::uint32_t child(std::uint32_t node, std::uint32_t digit) const {
      return (node % ways) + (ways * (digit + (children * (node / ways / parents))));
    }
  };

  std::vector<Level> levels_;
  Limiters limiters_;
};

/// Groups of chassis of routers, each all to all. Router g of a group's first chassis has the cable
/// to group g.
class Dragonfly {
 public:
  Dragonfly(const Cluster& cluster, PlatformLinks& links)
      : Dragonfly(cluster, links, parameters_of(cluster, {2, 2, 2, 1}, "3,4;4,3;5,1;2")) {}

  void operator()(std::uint32_t from, std::uint32_t to, Route& route) const {
    Place at = place_of(from / hosts_per_router_);
    const Place goal = place_of(to / hosts_per_router_);
    const auto hop = [&](Place next) {
      limiters_.pass_through(hosts_ + number_of(at), route);
      route.push_back(links_.at({number_of(at), number_of(next)}));
    };
    const auto go = [&](Place next) {
      if (number_of(next) != number_of(at)) {
        hop(next);
        at = next;
      }
    };
    limiters_.pass_through(from, route);
    route.push_back(cables_[from].up);
    if (at.group != goal.group) {
      go({at.group, at.chassis, goal.group});
      go({at.group, 0, goal.group});
      go({goal.group, 0, at.group});
    }
    if (at.blade != goal.blade) {
      hop({at.group, at.chassis, goal.blade});
      at = {at.group, 0, goal.blade};  // SimGrid goes on from the first chassis, wherever it was
    }
    go(goal);
    limiters_.pass_through(hosts_ + number_of(goal), route);
    route.push_back(cables_[to].down);
    limiters_.pass_through(to, route);
  }

 private:
  struct Place {
    std::uint32_t group;
    std::uint32_t chassis;
    std::uint32_t blade;
  };

  Dragonfly(const Cluster& cluster, PlatformLinks& links, const std::vector<Counts>& lists)
      : chassis_(lists[1][0]),
        blades_(lists[2][0]),
        hosts_per_router_(lists[3][0]),
        hosts_(product(Counts{lists[0][0], chassis_, blades_, hosts_per_router_})),
        limiters_(cluster, links, hosts_ + (hosts_ / hosts_per_router_)) {
    const std::uint32_t groups = lists[0][0];
    require_hosts(cluster, hosts_);
    if (groups > blades_) {
      refuse("a dragonfly of {} groups needs as many routers a chassis, got {}", groups, blades_);
    }
    for (std::uint32_t host = 0; host < hosts_; ++host) {
      cables_.push_back(join(cluster, links, host, hosts_ + (host / hosts_per_router_)));
    }
    for (std::uint32_t router = 0; router < hosts_ / hosts_per_router_; ++router) {
      const auto join_to = [&](Place other, std::uint32_t width) {
        const Duplex cable =
            join(cluster, links, hosts_ + router, hosts_ + number_of(other), width);
        links_[{router, number_of(other)}] = cable.up;
        links_[{number_of(other), router}] = cable.down;
      };
      const auto [group, chassis, blade] = place_of(router);
      for (std::uint32_t other = blade + 1; other < blades_; ++other) {
        join_to({group, chassis, other}, lists[2][1]);
      }
      for (std::uint32_t other = chassis + 1; other < chassis_; ++other) {
        join_to({group, other, blade}, lists[1][1]);
      }
      if (chassis == 0 && group < blade && blade < groups) {
        join_to({blade, 0, group}, lists[0][1]);
      }
    }
  }

  [[nodiscard]] Place place_of(std::uint32_t router) const {
    return {router / blades_ / chassis_, router / blades_ % chassis_, router % blades_};
  }
  [[nodiscard]] std::uint32_t number_of(Place place) const {
    return (((place.group * chassis_) + place.chassis) * blades_) + place.blade;
  }

  std::uint32_t chassis_;
  std::uint32_t blades_;
  std::uint32_t hosts_per_router_;
  std::uint32_t hosts_;
  Limiters limiters_;
  std::vector<Duplex> cables_;                                       ///< by host
  std::map<std::pair<std::uint32_t, std::uint32_t>, LinkId> links_;  ///< between routers
};

ClusterRoutes without_loopbacks(const Cluster& cluster, PlatformLinks& links) {
  if (cluster.backbone && cluster.shape != Cluster::Shape::flat) {
    refuse("only a flat cluster can have a backbone");
  }
  switch (cluster.shape) {
    case Cluster::Shape::torus:
      return torus(cluster, links);
    case Cluster::Shape::fat_tree:
      return FatTree(cluster, links);
    case Cluster::Shape::dragonfly:
      return Dragonfly(cluster, links);
    default:
      return flat(cluster, links);
  }
}

}  // namespace

ClusterRoutes wire_cluster(const Cluster& cluster, PlatformLinks& links) {
  ClusterRoutes routes = without_loopbacks(cluster, links);
  if (!cluster.loopback) {
    return routes;
  }
  const auto first = static_cast<std::uint32_t>(links.specs.size());
  for (const std::string& host : cluster.hosts) {
    links.add(host + "_loopback", {cluster.loopback->bandwidth, cluster.loopback->latency, true});
    ++links.loopback_count;
  }
  return [first, others = std::move(routes)](std::uint32_t from, std::uint32_t to, Route& route) {
    if (from == to) {
      route.push_back({first + from});
    } else {
      others(from, to, route);
    }
  };
}

}  // namespace tickwise::net
