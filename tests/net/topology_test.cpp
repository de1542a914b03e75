#include <cmath>
#include <map>
#include <set>

#include "throws.hpp"
#include "tickwise/net/dragonfly.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/simulate.hpp"
#include "tickwise/net/torus.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

using Path = std::vector<std::uint32_t>;

/// How often ECMP takes each sequence of nodes.
std::map<Path, int> paths(const Topology& topology, std::uint32_t source, std::uint32_t destination,
                          std::uint32_t channels = 400) {
  std::map<Path, int> counts;
  std::vector<LinkId> route;
  for (std::uint32_t number = 0; number < channels; ++number) {
    const Channel channel{{source}, {destination}, number};
    if (topology.route(channel.source, channel.destination, channel.entropy(0), route)) {
      Path path;
      for (const LinkId link : route) {
        path.push_back(topology.graph()->link_target[link.index].index);
      }
      ++counts[path];
    }
  }
  return counts;
}

Topology as_edge_list(const Topology& topology) {
  const SwitchGraph& graph = *topology.graph();
  std::vector<Cable> cables;
  for (std::uint32_t node = 0; node < graph.node_count(); ++node) {
    for (auto link = graph.first_link[node]; link < graph.first_link[node + 1]; ++link) {
      if (node < graph.link_target[link].index) {
        cables.push_back({{node}, graph.link_target[link]});
      }
    }
  }
  return from_edges(topology.host_count(), graph.node_names, cables);
}

TEST(Topology, HasThePublishedCounts) {
  const Topology tree = fat_tree({.k = 48});
  EXPECT_EQ(tree.host_count(), 27'648);
  EXPECT_EQ(tree.graph()->node_count() - tree.host_count(), 2'880);
  EXPECT_EQ(tree.links().size(), 6 * 27'648);
  EXPECT_EQ(fat_tree({.k = 8, .oversubscription = 4}).host_count(), 512);
  EXPECT_EQ(leaf_spine({.leaves = 3, .spines = 2, .hosts_per_leaf = 5}).links().size(),
            2 * (15 + 6));
}

TEST(Topology, ComputedRoutesAreTheShortestPathsThatASearchFinds) {
  for (const Topology& tree :
       {fat_tree({.k = 4, .oversubscription = 1.5}), fat_tree({.k = 2}), star({.hosts = 3}),
        dumbbell({.pairs = 3}), leaf_spine({.leaves = 3, .spines = 5, .hosts_per_leaf = 3})}) {
    const Topology searched = as_edge_list(tree);
    for (std::uint32_t source = 0; source < tree.host_count(); ++source) {
      for (std::uint32_t destination = 0; destination < tree.host_count(); ++destination) {
        ASSERT_EQ(paths(tree, source, destination, 20), paths(searched, source, destination, 20));
      }
    }
  }
}

TEST(Topology, EcmpSpreadsEvenlyOverEveryCore) {
  const auto counts = paths(fat_tree({.k = 8}), 0, 127, 16'000);
  EXPECT_EQ(counts.size(), 16);
  for (const auto& [path, count] : counts) {
    EXPECT_EQ(path.size(), 6);
    EXPECT_NEAR(count, 1000, 4 * std::sqrt(1000));
  }
}

TEST(Topology, TorusRoutesAreShortest) {
  const Topology rings = torus({.dimensions = {4, 2, 1, 5, 3}, .hosts_per_switch = 2});
  const Topology searched = as_edge_list(rings);
  EXPECT_EQ(rings.links().size(), (2 * 240) + (120 * 7));
  for (std::uint32_t source = 0; source < 240; source += 7) {
    for (std::uint32_t destination = 0; destination < 240; ++destination) {
      for (const auto& [path, count] : paths(rings, source, destination, 4)) {
        ASSERT_EQ(path.size(), paths(searched, source, destination, 1).begin()->first.size());
      }
    }
  }
}

TEST(Topology, DragonflyRoutesCrossOneGlobalLinkOrTwo) {
  for (const bool valiant : {false, true}) {
    const Topology groups = dragonfly({.groups = 6,
                                       .routers_per_group = 4,
                                       .global_links_per_router = 3,
                                       .valiant = valiant,
                                       .global_link = LinkSpec{10_Gbps}});
    EXPECT_EQ(std::ranges::count(groups.links(), 10_Gbps, &LinkSpec::bandwidth), 6 * 5 * 2);
    std::set<std::pair<bool, std::ptrdiff_t>> seen;  // within a group or not, and the global links
    std::vector<LinkId> route;
    for (std::uint32_t pair = 0; pair < 48 * 48; ++pair) {
      ASSERT_TRUE(groups.route({pair / 48}, {pair % 48}, mix_bits(pair), route));
      const auto global =
          std::ranges::count(route, 10_Gbps, [&](LinkId id) { return groups.link(id).bandwidth; });
      ASSERT_LE(std::ssize(route), 3 + (2 * global));
      seen.emplace(pair / 48 / 8 == pair % 48 / 8, global);
    }
    EXPECT_EQ(seen.erase({false, 2}), valiant ? 1 : 0);
    EXPECT_EQ(seen, (decltype(seen){{true, 0}, {false, 1}}));
  }
}

TEST(Topology, DeterministicRoutesOfAShiftNeverMeetOnAFatTree) {
  const Topology tree = fat_tree({.k = 6});
  std::vector<LinkId> route;
  for (std::uint32_t shift = 1; shift < 54; ++shift) {
    std::set<LinkId> used;
    for (std::uint32_t host = 0; host < 54; ++host) {
      tree.route({host}, {(host + shift) % 54}, kByDestination, route);
      ASSERT_TRUE(
          std::ranges::all_of(route, [&](LinkId link) { return used.insert(link).second; }));
    }
  }
}

TEST(Topology, HostsDoNotForward) {
  // Host 1 is on both switches, and offers a short cut that must not be taken.
  const std::vector<Cable> cables{{{0}, {4}}, {{4}, {1}}, {{1}, {5}}, {{5}, {2}},
                                  {{4}, {6}}, {{6}, {7}}, {{7}, {5}}, {{3}, {1}}};
  const Topology graph = from_edges(4, {"a", "b", "c", "d", "s", "t", "u", "v"}, cables);
  EXPECT_EQ(paths(graph, 0, 2).begin()->first, (Path{4, 6, 7, 5, 2}));
  EXPECT_EQ(paths(graph, 1, 2).begin()->first, (Path{5, 2}));
  EXPECT_EQ(paths(graph, 3, 1).begin()->first, Path{1});
  EXPECT_TRUE(paths(graph, 3, 0).empty());
  EXPECT_TRUE(paths(graph, 0, 3).empty());
  EXPECT_EQ(graph.host_rate({1}), 300_Gbps);
}

TEST(Topology, RefusesBadShapes) {
  EXPECT_TRUE(throws([] { return fat_tree({.k = 5}); }, "even"));
  EXPECT_TRUE(throws([] { return fat_tree({.k = 4, .oversubscription = 1.2}); }, "whole number"));
  EXPECT_TRUE(throws([] { return fat_tree({.k = 200, .oversubscription = 9}); }, "hosts"));
  EXPECT_TRUE(throws([] { return star({.link = {.bandwidth = {0}}}); }, "bandwidth"));
  EXPECT_TRUE(throws([] { return from_edges(1, {"a", "b"}, {{{{1}, {1}}}}); }, "edge 0: it joins"));
}

TEST(Topology, PacketsNeedSwitches) {
  const Topology bus(2, {LinkSpec{}},
                     [](HostId, HostId, std::uint64_t, std::vector<LinkId>& route) {
                       route.push_back({0});
                       return true;
                     });
  EXPECT_EQ(bus.host_rate({1}), 100_Gbps);
  EXPECT_TRUE(throws([&] { return simulate(bus, {}, PacketModel()); }, "needs switches"));
}

}  // namespace
}  // namespace tickwise::net
