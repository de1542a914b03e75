#include "net/lossless_network.hpp"

#include "net/lossless_host.hpp"
#include "net/lossless_switch.hpp"
#include "net/packet_network.hpp"

namespace tickwise::net {
namespace {

using Plan = LosslessSwitch::Plan;

/// Adds a way back for credits to every link into a switch.
class LosslessNetwork final : public PacketNetwork<LosslessHost, LosslessSwitch, CreditedPacket> {
 public:
  LosslessNetwork(Simulation& simulation, const std::shared_ptr<Fabric>& fabric,
                  const std::string& name, const std::shared_ptr<Plan>& plan)
      : PacketNetwork(
            simulation, fabric, name, [=](auto& context) { return LosslessHost(context, fabric); },
            [=](auto& context) { return LosslessSwitch(context, *plan); },
            {.minimum_delay = fabric->base_round_trip()}) {
    plan->first_host = hosts()[0];
    std::vector<std::uint32_t> inputs(graph().node_count());
    for_each_link([&](NodeId from, NodeId to, LinkId link) {
      plan->input_of_link.push_back(inputs[to.index]++);
      if (to.index >= topology().host_count()) {
        simulation.connect<Credit>(address<Credit>(to).id(), address<Credit>(from),
                                   topology().link(link).latency);
      }
    });
  }

  [[nodiscard]] NetworkReport report() const override {
    NetworkReport report = PacketNetwork::report();
    report.settings.erase("min_rto");
    std::uint64_t& most = report.counters["virtual_channels"];
    for (NodeId node; node.index < graph().node_count(); ++node.index) {
      most = std::max<std::uint64_t>(
          most, visit(node, [](const auto& entity) { return entity.ports().virtual_channels(); }));
    }
    return report;
  }
};

}  // namespace

std::unique_ptr<Network> lossless_network(Simulation& simulation,
                                          const std::shared_ptr<Fabric>& fabric,
                                          const std::string& name) {
  return std::make_unique<LosslessNetwork>(simulation, fabric, name,
                                           std::make_shared<Plan>(Plan{fabric}));
}

}  // namespace tickwise::net
