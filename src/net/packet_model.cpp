#include "tickwise/net/packet_model.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "net/fabric.hpp"
#include "net/host.hpp"
#include "net/switch.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {
namespace {

class PacketNetwork final : public Network {
 public:
  PacketNetwork(Simulation& simulation, std::shared_ptr<const Fabric> fabric,
                const std::string& name)
      : Network(simulation, fabric->topology()), fabric_(std::move(fabric)) {
    const SwitchGraph& graph = fabric_->graph();
    const std::uint32_t hosts = topology().host_count();
    simulation.request_tick(1_ps);
    hosts_ = simulation.add<Host>(
        name + ".host", hosts,
        [shared = fabric_](EntityContext& context) { return Host(context, shared); });
    switches_ = simulation.add<Switch>(name + ".switch", graph.node_count() - hosts,
                                       [shared = fabric_, hosts](EntityContext& context) {
                                         return Switch(context, *shared, {hosts + context.index()});
                                       });
    for (NodeId node; node.index < graph.node_count(); ++node.index) {
      for (auto link = graph.first_link[node.index]; link < graph.first_link[node.index + 1];
           ++link) {
        simulation.connect<Packet>(address(node).id(), address(graph.link_target[link]),
                                   topology().link({link}).latency);
      }
    }
  }

  [[nodiscard]] Ticks idle_time(const Channel& channel, Bytes size) const override {
    return fabric_->route(channel, route_)
               ? fabric_->idle_time(route_, size, simulation().timebase())
               : Ticks::never();
  }

  [[nodiscard]] Bytes progress(const Channel& channel) const override {
    return simulation().entity(hosts_[channel.destination.index]).progress(channel);
  }

  [[nodiscard]] Bytes queued(LinkId link) const override {
    const auto [ports, number] = port_of(link);
    return ports.queued(number, simulation().now());
  }

  [[nodiscard]] NetworkReport report() const override {
    NetworkReport report;
    auto& counters = report.counters;
    Ticks end = simulation().peek() == Ticks::never() ? Ticks{} : simulation().now();
    for (std::uint32_t i = 0; i < hosts_.size(); ++i) {
      const Host::Totals totals = simulation().entity(hosts_[i]).totals();
      counters["packet_hops"] += totals.arrivals;
      counters["retransmissions"] += totals.retransmissions;
      counters["timeouts"] += totals.timeouts;
      end = std::max(end, totals.last_arrival);
    }
    for (std::uint32_t i = 0; i < switches_.size(); ++i) {
      counters["packet_hops"] += simulation().entity(switches_[i]).arrivals();
    }
    std::uint64_t& drops = counters["drops"];
    std::uint64_t& marks = counters["marks"];
    for (LinkId link; link.index < topology().links().size(); ++link.index) {
      const auto [ports, number] = port_of(link);
      report.links.push_back(ports.report(number, end));
      drops += report.links.back().drops;
      marks += report.links.back().marks;
    }
    report.duration = simulation().timebase().duration(end);
    report.settings = {{"base_rtt", fabric_->base_round_trip().seconds},
                       {"min_rto", fabric_->min_rto().seconds}};
    return report;
  }

 protected:
  [[nodiscard]] Address<Send> entry(HostId host) const override { return hosts_[host.index]; }

 private:
  [[nodiscard]] Address<Packet> address(NodeId node) const {
    if (node.index < hosts_.size()) {
      return hosts_[node.index];
    }
    return switches_[node.index - hosts_.size()];
  }

  [[nodiscard]] std::pair<const OutputPorts&, std::uint32_t> port_of(LinkId link) const {
    require_between(link.index, 0, std::ssize(topology().links()) - 1, "a link");
    const std::vector<std::uint32_t>& first_link = fabric_->graph().first_link;
    const auto first = std::ranges::upper_bound(first_link, link.index) - 1;
    const auto node = static_cast<std::uint32_t>(first - first_link.begin());
    return {node < hosts_.size() ? simulation().entity(hosts_[node]).ports()
                                 : simulation().entity(switches_[node - hosts_.size()]).ports(),
            link.index - *first};
  }

  std::shared_ptr<const Fabric> fabric_;
  Group<Host> hosts_;
  Group<Switch> switches_;
  mutable std::vector<LinkId> route_;  ///< scratch space
};

}  // namespace

Amount to_amount(Quantity quantity, std::string_view what) {
  if (quantity.dimension == Dimension::packets) {
    return Packets{quantity.value};
  }
  if (quantity.dimension != Dimension::size) {
    refuse(R"({} needs a unit of packets or bytes, such as "100pkt" or "150kB", got {})", what,
           to_string(quantity));
  }
  return to_bytes(quantity, what);
}

PacketModel::PacketModel(PacketOptions options) : options_(std::move(options)) {
  const std::uint64_t mtu = options_.mtu.count;
  const std::uint64_t header = options_.header.count;
  if (mtu <= header || mtu > std::numeric_limits<std::uint16_t>::max()) {
    refuse("mtu must be above the header of {} bytes and at most 65535, got {}", header, mtu);
  }
  if (!options_.transport) {
    refuse("transport must not be empty");
  }
  const auto require_a_packet = [](const Amount& amount, std::uint64_t packet, const char* what) {
    const double bytes = bytes_in(amount, packet);
    if (!(bytes >= static_cast<double>(packet)) || std::isinf(bytes)) {
      refuse("{} must be finite and at least one packet ({} bytes), got {} bytes", what, packet,
             bytes);
    }
  };
  require_a_packet(options_.buffer.value_or(Packets{1}), mtu, "buffer");
  require_a_packet(options_.initial_window, mtu - header, "initial_window");
  require_at_least(bytes_in(options_.ecn_threshold.value_or(Packets{0}), mtu), 0, "ecn_threshold");
  require_positive(options_.min_rto.value_or(1_s).seconds, "min_rto");
}

std::unique_ptr<Network> PacketModel::attach(Simulation& simulation, const Topology& topology,
                                             const std::string& name) const {
  return std::make_unique<PacketNetwork>(
      simulation, std::make_shared<const Fabric>(topology, options_, simulation.seed()), name);
}

}  // namespace tickwise::net
