#include "tickwise/net/topology.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"

namespace tickwise::net {
namespace {

Topology::RouteFunction walk(std::shared_ptr<const SwitchGraph> graph) {
  return [graph = std::move(graph)](HostId source, HostId destination, std::uint64_t entropy,
                                    std::vector<LinkId>& route) {
    return graph->walk({source.index}, destination, entropy, [&](LinkId link) {
      route.push_back(link);
      return true;
    });
  };
}

}  // namespace

NodeId SwitchGraph::source_of(LinkId link) const {
  const auto after = std::ranges::upper_bound(first_link, link.index);
  return {static_cast<std::uint32_t>(after - first_link.begin() - 1)};
}

Topology::Topology(std::uint32_t host_count, std::vector<LinkSpec> links, RouteFunction route)
    : host_count_(host_count),
      links_(std::make_shared<const std::vector<LinkSpec>>(std::move(links))),
      route_(std::move(route)) {
  require_between(host_count, 1, kMaxHosts, "the number of hosts");
  for (const LinkSpec& link : *links_) {
    require_positive(link.bandwidth.bits_per_second, "bandwidth");
    require_at_least(link.latency.seconds, 0, "latency");
  }
}

Topology::Topology(std::uint32_t host_count, std::vector<LinkSpec> links, SwitchGraph graph)
    : Topology(host_count, std::move(links), RouteFunction{}) {
  graph_ = std::make_shared<const SwitchGraph>(std::move(graph));
  route_ = walk(graph_);
}

Topology::Topology(Names names, std::vector<LinkSpec> links, RouteFunction route,
                   std::optional<SwitchGraph> graph)
    : Topology(static_cast<std::uint32_t>(names.hosts.size()), std::move(links), std::move(route)) {
  names_ = std::make_shared<const Names>(std::move(names));
  if (graph) {
    graph_ = std::make_shared<const SwitchGraph>(std::move(*graph));
  }
}

Topology Topology::switched() const {
  if (graph_ == nullptr) {
    refuse(
        "the packet model needs switches, and this topology has only routes; use the flow model");
  }
  Topology copy = *this;
  copy.route_ = walk(graph_);
  return copy;
}

bool Topology::route(HostId source, HostId destination, std::uint64_t entropy,
                     std::vector<LinkId>& route) const {
  require_between(source.index, 0, host_count_ - 1, "the source host");
  require_between(destination.index, 0, host_count_ - 1, "the destination host");
  route.clear();
  return route_(source, destination, entropy, route);
}

Rate Topology::host_rate(HostId host) const {
  if (graph_ == nullptr) {
    std::vector<LinkId> links;
    route(host, {(host.index + 1) % host_count_}, 0, links);
    const auto bandwidth = [&](LinkId id) { return link(id).bandwidth; };
    return links.empty() ? Rate{} : bandwidth(std::ranges::min(links, {}, bandwidth));
  }
  Rate sum;
  for (auto i = graph_->first_link[host.index]; i < graph_->first_link[host.index + 1]; ++i) {
    sum.bits_per_second += link({i}).bandwidth.bits_per_second;
  }
  return sum;
}

}  // namespace tickwise::net
