#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "net.hpp"
#include "tickwise/net/dragonfly.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/platform.hpp"
#include "tickwise/net/torus.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::bindings {
namespace {

using namespace net;
using namespace py::literals;

Columns columns_of(const Topology& topology) {
  const auto links = topology.links();
  Columns columns = py::dict(
      "bandwidth"_a =
          column_of<double>(links, [](auto& link) { return link.bandwidth.bits_per_second; }),
      "latency"_a = column_of<double>(links, [](auto& link) { return link.latency.seconds; }),
      "fat_pipe"_a = column_of<bool>(links, &LinkSpec::is_fat_pipe));
  if (const SwitchGraph* const graph = topology.graph()) {
    columns["first_link"] = column_of<Whole>(graph->first_link, std::identity{});
    columns["target"] = column_of<Whole>(graph->link_target, &NodeId::index);
  }
  return columns;
}

std::optional<std::vector<std::uint32_t>> route_of(const Topology& topology, std::uint32_t source,
                                                   std::uint32_t destination) {
  std::vector<LinkId> route;
  if (!topology.route({source}, {destination}, kByDestination, route)) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> links(route.size());
  std::ranges::transform(route, links.begin(), &LinkId::index);
  return links;
}

void bind_shapes(py::module_& module) {
  module.def(
      "fat_tree",
      [](Whole k, double oversubscription, LinkSpec link) {
        return fat_tree({k, oversubscription, link});
      },
      "k"_a, "oversubscription"_a, "link"_a);
  module.def(
      "leaf_spine",
      [](Whole leaves, Whole spines, Whole hosts_per_leaf, LinkSpec link, LinkSpec uplink) {
        return leaf_spine({leaves, spines, hosts_per_leaf, link, uplink});
      },
      "leaves"_a, "spines"_a, "hosts_per_leaf"_a, "link"_a, "uplink"_a);
  module.def(
      "star", [](Whole hosts, LinkSpec link) { return star({hosts, link}); }, "hosts"_a, "link"_a);
  module.def(
      "dumbbell",
      [](Whole pairs, LinkSpec link, LinkSpec bottleneck) {
        return dumbbell({pairs, link, bottleneck});
      },
      "pairs"_a, "link"_a, "bottleneck"_a);
  module.def(
      "from_edges",
      [](Whole hosts, std::vector<std::string> names,
         const std::vector<std::tuple<std::uint32_t, std::uint32_t, double, double>>& edges) {
        std::vector<Cable> cables;
        cables.reserve(edges.size());
        for (const auto& [a, b, bandwidth, latency] : edges) {
          cables.push_back({{a}, {b}, {{bandwidth}, {latency}}});
        }
        return unlocked([&] { return from_edges(hosts, std::move(names), cables); });
      },
      "hosts"_a, "names"_a, "edges"_a);
  module.def(
      "torus",
      [](std::vector<Whole> dimensions, Whole hosts_per_switch, LinkSpec link) {
        return torus({std::move(dimensions), hosts_per_switch, link});
      },
      "dimensions"_a, "hosts_per_switch"_a, "link"_a);
  module.def(
      "dragonfly",
      [](Whole groups, Whole routers, Whole hosts, std::optional<Whole> global_links, bool valiant,
         LinkSpec link, LinkSpec global_link) {
        return dragonfly({groups, routers, hosts, global_links, valiant, link, global_link});
      },
      "groups"_a, "routers"_a, "hosts"_a, "global_links"_a, "valiant"_a, "link"_a, "global_link"_a);
}

void bind_platform(py::module_& module) {
  using Name = const std::string&;
  using Hops = std::vector<std::pair<std::string, std::optional<bool>>>;
  py::native_enum<Cluster::Shape>(module, "ClusterShape", "enum.Enum")
      .value("flat", Cluster::Shape::flat)
      .value("torus", Cluster::Shape::torus)
      .value("fat_tree", Cluster::Shape::fat_tree)
      .value("dragonfly", Cluster::Shape::dragonfly)
      .finalize();
  py::class_<Platform>(module, "Platform")
      .def(py::init())
      .def(
          "begin_zone",
          [](Platform& self, Name name, bool floyd) {
            self.begin_zone(name,
                            floyd ? Platform::ZoneRouting::floyd : Platform::ZoneRouting::full);
          },
          "name"_a, "floyd"_a)
      .def("end_zone", &Platform::end_zone)
      .def("add_host", &Platform::add_host, "name"_a)
      .def("add_router", &Platform::add_router, "name"_a)
      .def("add_link", &Platform::add_link, "name"_a, "link"_a, "is_split_duplex"_a)
      .def(
          "add_route",
          [](Platform& self, Name source, Name destination, const Hops& hops, bool is_symmetrical,
             Name source_gateway, Name destination_gateway) {
            ListedRoute route{source,         destination,    {},
                              is_symmetrical, source_gateway, destination_gateway};
            for (const auto& [link, is_up] : hops) {
              route.hops.push_back({link, is_up});
            }
            self.add_route(route);
          },
          "source"_a, "destination"_a, "hops"_a, "is_symmetrical"_a, "source_gateway"_a,
          "destination_gateway"_a)
      .def(
          "add_cluster",
          [](Platform& self, Name name, std::vector<std::string> hosts, Name router, LinkSpec link,
             bool is_split_duplex, std::optional<LinkSpec> backbone,
             std::optional<LinkSpec> loopback, std::optional<double> limiter, Cluster::Shape shape,
             std::vector<std::vector<Whole>> parameters) {
            self.add_cluster({name, std::move(hosts), router, link, is_split_duplex, backbone,
                              loopback, limiter ? std::optional(Rate{*limiter}) : std::nullopt,
                              shape, std::move(parameters)});
          },
          "name"_a, "hosts"_a, "router"_a, "link"_a, "is_split_duplex"_a, "backbone"_a,
          "loopback"_a, "limiter"_a, "shape"_a, "parameters"_a)
      .def("finish", &Platform::finish);
}

}  // namespace

void bind_topologies(py::module_& module) {
  module.attr("MAX_HOSTS") = kMaxHosts;
  py::class_<LinkSpec>(module, "LinkSpec")
      .def(py::init([](double bandwidth, double latency, bool is_fat_pipe) {
             return LinkSpec{{bandwidth}, {latency}, is_fat_pipe};
           }),
           "bandwidth"_a, "latency"_a, "is_fat_pipe"_a = false);
  py::class_<Topology>(module, "Topology")
      .def_property_readonly("host_count", &Topology::host_count)
      .def_property_readonly("link_count", [](const Topology& self) { return self.links().size(); })
      .def_property_readonly("node_count",
                             [](const Topology& self) {
                               return self.graph() != nullptr ? self.graph()->node_count()
                                                              : self.host_count();
                             })
      .def("node_names",
           [](const Topology& self) {
             return self.graph() != nullptr ? self.graph()->node_names : self.names()->hosts;
           })
      .def("link_names",
           [](const Topology& self) {
             return self.names() != nullptr ? std::optional(self.names()->links) : std::nullopt;
           })
      .def("links", &columns_of)
      .def("route", &route_of, "source"_a, "destination"_a);
  bind_shapes(module);
  bind_platform(module);
}

}  // namespace tickwise::bindings
