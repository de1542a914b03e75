#include "tickwise/net/topology.hpp"

#include <utility>

#include "core/require.hpp"

namespace tickwise::net {
namespace {

Topology::RouteFunction walk(std::shared_ptr<const SwitchGraph> graph) {
  return [graph = std::move(graph)](HostId source, HostId destination, std::uint64_t entropy,
                                    std::vector<LinkId>& route) {
    for (NodeId node{source.index}; node.index != destination.index;) {
      const std::uint32_t port = graph->router->next_port(node, destination, entropy);
      if (port == Router::kNoRoute) {
        return false;
      }
      route.push_back({graph->first_link[node.index] + port});
      node = graph->link_target[route.back().index];
    }
    return true;
  };
}

}  // namespace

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

bool Topology::route(HostId source, HostId destination, std::uint64_t entropy,
                     std::vector<LinkId>& route) const {
  require_between(source.index, 0, host_count_ - 1, "the source host");
  require_between(destination.index, 0, host_count_ - 1, "the destination host");
  route.clear();
  return source == destination || route_(source, destination, entropy, route);
}

Rate Topology::host_rate(HostId host) const {
  std::vector<LinkId> links;
  route(host, {(host.index + 1) % host_count_}, 0, links);
  if (graph_ == nullptr) {
    return links.empty() ? Rate{} : link(links.front()).bandwidth;
  }
  Rate sum;
  for (auto i = graph_->first_link[host.index]; i < graph_->first_link[host.index + 1]; ++i) {
    sum.bits_per_second += link({i}).bandwidth.bits_per_second;
  }
  return sum;
}

}  // namespace tickwise::net
