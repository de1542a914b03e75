#include "tickwise/net/platform.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/require.hpp"
#include "net/wiring.hpp"
#include "net/zones.hpp"

namespace tickwise::net {
namespace {

using Point = Zones::Point;

constexpr std::int64_t kMaxNesting = 64;
/// What SimGrid gives a host that has no listed route to itself.
constexpr LinkSpec kDefaultLoopback{80_Gbps, 0_s, true};

/// Finds the shortest paths when a packet first needs one, since flows never do.
class LateRouter final : public Router {
 public:
  LateRouter(const SwitchGraph& graph, std::uint32_t hosts)
      : graph_{
            graph.first_link, graph.link_target, std::vector<std::string>(graph.node_count()), {}},
        hosts_(hosts) {}

  [[nodiscard]] std::uint32_t next_port(NodeId node, HostId destination,
                                        std::uint64_t entropy) const override {
    const Router* router = ready_.load(std::memory_order_acquire);  // pairs with the store below
    if (router == nullptr) [[unlikely]] {
      const std::scoped_lock lock(mutex_);
      if (graph_.router == nullptr) {
        graph_.router = shortest_paths(graph_, hosts_);
      }
      ready_.store(router = graph_.router.get(), std::memory_order_release);
    }
    return router->next_port(node, destination, entropy);
  }

 private:
  mutable SwitchGraph graph_;
  std::uint32_t hosts_;
  mutable std::mutex mutex_;
  mutable std::atomic<const Router*> ready_ = nullptr;
};

/// If the links all join the hosts and switches of one cluster, but for loopbacks, this puts them
/// in the order of a switch graph and returns that. `renumbered` gives each link's new number.
std::optional<SwitchGraph> switches_of(PlatformLinks& links, const std::vector<std::string>& hosts,
                                       std::vector<LinkId>& renumbered) {
  const std::size_t count = links.specs.size() - links.loopback_count;
  if (count == 0 || links.specs[0].is_fat_pipe ||
      std::ranges::count(links.ends, false, [](auto& ends) { return ends.has_value(); }) !=
          static_cast<std::ptrdiff_t>(links.loopback_count)) {
    return std::nullopt;
  }
  std::vector<Cable> cables;
  std::uint32_t nodes = 0;
  for (std::size_t up = 0; up < count; up += 2) {
    const auto [from, to] = links.ends[up].value_or(PlatformLinks::Ends{});
    cables.push_back({from, to, links.specs[up]});
    nodes = std::max(nodes, to.index + 1);
  }
  std::vector<std::string> names = numbered_nodes(std::ssize(hosts), nodes - std::ssize(hosts));
  std::ranges::copy(hosts, names.begin());
  Wiring wiring(std::move(names), cables);
  wiring.graph.router =
      std::make_unique<LateRouter>(wiring.graph, static_cast<std::uint32_t>(hosts.size()));

  std::vector<std::uint32_t> next = wiring.graph.first_link;
  const std::vector<std::string> old_names = links.names;
  for (std::size_t link = 0; link < count; ++link) {
    const Cable& cable = cables[link / 2];
    renumbered[link] = {next[(link % 2 == 0 ? cable.a : cable.b).index]++};
    links.names[renumbered[link].index] = old_names[link];
  }
  std::ranges::copy(wiring.links, links.specs.begin());
  return std::move(wiring.graph);
}

}  // namespace

struct Platform::State {
  struct OpenZone {
    Point point;
    ZoneRouting routing;
    std::vector<Point> hosts{};
  };

  Zones zones;
  PlatformLinks links;
  std::vector<OpenZone> open{{0, ZoneRouting::full}};
  std::unordered_map<std::string, Point> points;
  std::unordered_set<Point> zone_points;
  std::unordered_map<std::string, Duplex> cables;
  std::vector<Point> hosts;
  std::vector<std::string> host_names;
  std::optional<LinkId> default_loopback;
  std::vector<std::size_t> cluster_sizes;

  Point add_point(const std::string& name, Point zone) {
    if (points.contains(name)) {
      refuse(R"(the name "{}" is used twice)", name);
    }
    return points[name] = zones.add(zone);
  }

  Point add_zone(const std::string& name) {
    return *zone_points.insert(add_point(name, open.back().point)).first;
  }

  Point add_host(const std::string& name, Point zone) {
    require_between(std::ssize(hosts) + 1, 1, kMaxHosts, "the number of hosts");
    host_names.push_back(name);
    return hosts.emplace_back(add_point(name, zone));
  }

  [[nodiscard]] Point find(const std::string& name) const {
    const auto found = points.find(name);
    if (found == points.end()) {
      refuse(R"(there is no host, router or zone "{}")", name);
    }
    return found->second;
  }

  /// A member of the open zone, and the host or router by which routes reach it.
  [[nodiscard]] std::pair<Point, Point> end_of_route(const std::string& name,
                                                     const std::string& gateway) const {
    const Point member = find(name);
    if (zones.zone_of(member) != open.back().point) {
      refuse(R"("{}" belongs to another zone)", name);
    }
    const Point way_in = gateway.empty() ? member : find(gateway);
    if (zone_points.contains(way_in) || !zones.is_within(way_in, member)) {
      refuse(R"(a route to "{}" needs a gateway that is a host or router in it)", name);
    }
    return {member, way_in};
  }

  /// Its directions are those of the route, and of the way back.
  [[nodiscard]] Duplex find(const ListedRoute::Hop& hop) const {
    const auto found = cables.find(hop.link);
    if (found == cables.end()) {
      refuse(R"(there is no link "{}")", hop.link);
    }
    const auto [up, down] = found->second;
    if (up != down && !hop.is_up) {
      refuse(R"(link "{}" is split-duplex, so it needs a direction)", hop.link);
    }
    return hop.is_up.value_or(true) ? Duplex{up, down} : Duplex{down, up};
  }
};

Platform::Platform() : state_(std::make_unique<State>()) {}
Platform::~Platform() = default;

void Platform::begin_zone(const std::string& name, ZoneRouting routing) {
  require_between(std::ssize(state_->open), 1, kMaxNesting, "the depth of zones");
  state_->open.push_back({state_->add_zone(name), routing});
}

void Platform::end_zone() {
  State& state = *state_;
  if (state.open.size() == 1) {
    refuse("no zone is open");
  }
  const State::OpenZone& zone = state.open.back();
  if (!zone.hosts.empty()) {
    const LinkId loopback = state.default_loopback
                                ? *state.default_loopback
                                : state.links.add("__loopback__", kDefaultLoopback);
    state.default_loopback = loopback;
    for (const Point host : zone.hosts) {
      state.zones.add_leg(host, host, {host, host, {loopback}});
    }
  }
  if (zone.routing == ZoneRouting::floyd) {
    state.zones.chain_legs(zone.point);
  }
  state.open.pop_back();
}

void Platform::add_host(const std::string& name) {
  State::OpenZone& zone = state_->open.back();
  zone.hosts.push_back(state_->add_host(name, zone.point));
}

void Platform::add_router(const std::string& name) {
  state_->add_point(name, state_->open.back().point);
}

void Platform::add_link(const std::string& name, LinkSpec link, bool is_split_duplex) {
  if (state_->cables.contains(name)) {
    refuse(R"(the name "{}" is used for two links)", name);
  }
  state_->cables.emplace(name, state_->links.add_cable(name, link, is_split_duplex));
}

void Platform::add_route(const ListedRoute& route) {
  const auto [from, exit] = state_->end_of_route(route.source, route.source_gateway);
  const auto [to, entry] = state_->end_of_route(route.destination, route.destination_gateway);
  if (route.hops.empty()) {
    refuse("a route needs at least one link");
  }
  Zones::Leg there{exit, entry, {}};
  Zones::Leg back{entry, exit, {}};
  for (const ListedRoute::Hop& hop : route.hops) {
    const Duplex link = state_->find(hop);
    there.links.push_back(link.up);
    back.links.push_back(link.down);
  }
  std::ranges::reverse(back.links);
  if (!state_->zones.add_leg(from, to, std::move(there)) ||
      (route.is_symmetrical && from != to && !state_->zones.add_leg(to, from, std::move(back)))) {
    refuse(R"("{}" and "{}" have a route already; routes go both ways unless they say otherwise)",
           route.source, route.destination);
  }
}

void Platform::add_cluster(const Cluster& cluster) {
  const Point zone = state_->add_zone(cluster.name);
  for (const std::string& host : cluster.hosts) {
    state_->add_host(host, zone);
  }
  if (cluster.shape == Cluster::Shape::flat && !cluster.router.empty()) {
    state_->add_point(cluster.router, zone);
  }
  state_->zones.route_as_cluster(zone, wire_cluster(cluster, state_->links));
  state_->cluster_sizes.push_back(cluster.hosts.size());
}

Topology Platform::finish() {
  const std::unique_ptr<State> state = std::exchange(state_, std::make_unique<State>());
  std::vector<LinkId> renumbered(state->links.specs.size());
  for (std::uint32_t link = 0; link < renumbered.size(); ++link) {
    renumbered[link] = {link};
  }
  std::optional<SwitchGraph> graph;
  if (state->cluster_sizes == std::vector{state->hosts.size()}) {
    graph = switches_of(state->links, state->host_names, renumbered);
  }
  struct Routes {
    Zones zones;
    std::vector<Point> hosts;
    std::vector<LinkId> renumbered;
  };
  const auto routes = std::make_shared<const Routes>(
      Routes{std::move(state->zones), std::move(state->hosts), std::move(renumbered)});
  const auto route = [routes](HostId from, HostId to, std::uint64_t, std::vector<LinkId>& links) {
    const bool found =
        routes->zones.route(routes->hosts[from.index], routes->hosts[to.index], links);
    for (LinkId& link : links) {
      link = routes->renumbered[link.index];
    }
    return found;
  };
  return {Names{std::move(state->host_names), std::move(state->links.names)},
          std::move(state->links.specs), route, std::move(graph)};
}

}  // namespace tickwise::net
