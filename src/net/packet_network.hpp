#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "net/fabric.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {

/// An entity for each node of a switch graph, and a link that carries `Carried` for each of its
/// links.
template <class HostEntity, class SwitchEntity, class Carried>
class PacketNetwork : public Network {
 public:
  PacketNetwork(Simulation& simulation, const std::shared_ptr<Fabric>& fabric,
                const std::string& name)
      : PacketNetwork(
            simulation, fabric, name, [=](auto& context) { return HostEntity(context, fabric); },
            [=](auto& context) { return SwitchEntity(context, fabric); }, {}) {}

  [[nodiscard]] Ticks idle_time(const Channel& channel, Bytes size) const override {
    return fabric_->steering().usual_route(channel, route_)
               ? fabric_->idle_time(route_, size, simulation().timebase())
               : Ticks::never();
  }

  [[nodiscard]] Bytes progress(const Channel& channel) const override {
    return simulation().entity(hosts_[channel.destination.index]).progress(channel);
  }

  [[nodiscard]] Bytes queued(LinkId link) const override {
    if (link.index >= graph().link_target.size()) {
      return {};
    }
    const NodeId node = graph().source_of(link);
    return visit(node, [&](const auto& entity) {
      return entity.ports().queued(link.index - graph().first_link[node.index], simulation().now());
    });
  }

  [[nodiscard]] NetworkReport report() const override {
    NetworkReport report;
    auto& counters = report.counters;
    Ticks last;
    for (NodeId node; node.index < graph().node_count(); ++node.index) {
      const NodeTotals totals = visit(node, [](const auto& entity) { return entity.totals(); });
      counters["packet_hops"] += totals.arrivals;
      counters["retransmissions"] += totals.retransmissions;
      counters["timeouts"] += totals.timeouts;
      last = std::max(last, totals.last_arrival);
    }
    const Ticks end = end_of_report(last);
    for (NodeId node; node.index < graph().node_count(); ++node.index) {
      visit(node, [&](const auto& entity) {
        for (std::uint32_t port = 0; port < entity.ports().size(); ++port) {
          report.links.push_back(entity.ports().report(port, end));
        }
      });
    }
    report.links.resize(topology().links().size());
    std::uint64_t& drops = counters["drops"];
    std::uint64_t& marks = counters["marks"];
    for (const LinkReport& link : report.links) {
      drops += link.drops;
      marks += link.marks;
    }
    report.duration = simulation().timebase().duration(end);
    report.settings = {{"base_rtt", fabric_->base_round_trip().seconds},
                       {"min_rto", fabric_->min_rto().seconds}};
    return report;
  }

 protected:
  PacketNetwork(Simulation& simulation, std::shared_ptr<Fabric> fabric, const std::string& name,
                Factory<HostEntity> build_host, Factory<SwitchEntity> build_switch,
                GroupOptions switch_options)
      : Network(simulation, fabric->topology()), fabric_(std::move(fabric)) {
    const std::uint32_t hosts = topology().host_count();
    simulation.request_tick(1_ps);
    hosts_ = simulation.add<HostEntity>(name + ".host", hosts, std::move(build_host));
    switches_ = simulation.add<SwitchEntity>(name + ".switch", graph().node_count() - hosts,
                                             std::move(build_switch), switch_options);
    for_each_link([&](NodeId from, NodeId to, LinkId link) {
      simulation.connect<Carried>(address<Carried>(from).id(), address<Carried>(to),
                                  topology().link(link).latency);
    });
  }

  [[nodiscard]] const SwitchGraph& graph() const { return fabric_->graph(); }
  [[nodiscard]] Group<HostEntity> hosts() const { return hosts_; }

  template <class Visit>
  void for_each_link(Visit visit_link) const {
    for (NodeId node; node.index < graph().node_count(); ++node.index) {
      for (auto i = graph().first_link[node.index]; i < graph().first_link[node.index + 1]; ++i) {
        visit_link(node, graph().link_target[i], LinkId{i});
      }
    }
  }

  template <class M>
  [[nodiscard]] Address<M> address(NodeId node) const {
    if (node.index < hosts_.size()) {
      return hosts_[node.index];
    }
    return switches_[node.index - hosts_.size()];
  }

  template <class Visit>
  auto visit(NodeId node, Visit visit_entity) const {  // NOLINT(*-use-nodiscard): may be void
    if (node.index < hosts_.size()) {
      return visit_entity(simulation().entity(hosts_[node.index]));
    }
    return visit_entity(simulation().entity(switches_[node.index - hosts_.size()]));
  }

  [[nodiscard]] Address<Send> entry(HostId host) const override { return hosts_[host.index]; }

  /// The link's own node hears of it. If it recovers, so do the hosts, which may be waiting.
  LinkNews change(LinkId link, Rate bandwidth) override {
    if (link.index >= graph().link_target.size()) {
      return {};
    }
    LinkNews news{fabric_->steering().set_bandwidth(link, bandwidth),
                  {address<LinkChanged>(graph().source_of(link))}};
    for (NodeId host; news.change.has_recovered && host.index < hosts_.size(); ++host.index) {
      news.entities.push_back(address<LinkChanged>(host));
    }
    return news;
  }

 private:
  std::shared_ptr<Fabric> fabric_;
  Group<HostEntity> hosts_;
  Group<SwitchEntity> switches_;
  mutable std::vector<LinkId> route_;  ///< scratch space
};

}  // namespace tickwise::net
