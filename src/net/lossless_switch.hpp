#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "net/credit_ports.hpp"
#include "net/lossless_host.hpp"

namespace tickwise::net {

/// A store-and-forward switch with a buffer at each input. A packet's room goes back as a credit
/// when its last byte has left.
class LosslessSwitch {
 public:
  /// What the switches of a network share.
  struct Plan {
    std::shared_ptr<const Fabric> fabric;
    std::vector<std::uint32_t> input_of_link{};  ///< its position among the links into its target
    Address<Returned> first_host{};
  };

  using Inbox = Messages<CreditedPacket, Credit, PortFree, LinkChanged>;
  using Self = Context<LosslessSwitch>;

  LosslessSwitch(const EntityContext& context, const Plan& plan)
      : node_{plan.fabric->topology().host_count() + context.index()},
        plan_(&plan),
        ports_(context, *plan.fabric, node_),
        upstream_(context.links<Credit>()) {}

  void receive(Self& context, const CreditedPacket& packet) {
    ++arrivals_;
    forward(context, {packet, plan_->input_of_link[packet.link.index]});
  }
  void receive(Self& context, const Credit& credit) { serve(context, ports_.receive(credit)); }
  void receive(Self& context, PortFree event) {
    ports_.receive(event);
    serve(context, event.port);
  }
  void receive(Self& context, LinkChanged change) {
    for (const CreditPorts::Held& held : ports_.adjust(context, *plan_->fabric, change.link)) {
      forward(context, held);
    }
  }

  [[nodiscard]] NodeTotals totals() const { return {arrivals_}; }
  [[nodiscard]] const CreditPorts& ports() const { return ports_; }

 private:
  void forward(Self& context, const CreditPorts::Held& held) {
    const CreditedPacket& packet = held.packet;
    const std::uint32_t port =
        plan_->fabric->steering().working_port(node_, packet.channel(), packet.sequence);
    if (port == Router::kNoRoute) [[unlikely]] {
      // To keep it would block the buffer for everyone else, perhaps for ever.
      Address<Returned> source = plan_->first_host;
      source.destination.index = packet.source.index;
      context.send(source, Returned{packet},
                   context.timebase().round(plan_->fabric->base_round_trip()));
      give_credit(context, held, {});
    } else if (ports_.pass(context, port, packet)) {
      give_credit(context, held, ports_.busy_for(port, context.now()));
    } else {
      ports_.enqueue(context.now(), port, held);
      serve(context, port);
    }
  }

  void serve(Self& context, std::uint32_t port) {
    if (const auto sent = ports_.transmit(context, port)) {
      give_credit(context, *sent, ports_.busy_for(port, context.now()));
    }
    ports_.wake_when_free(context, port);
  }

  void give_credit(Self& context, const CreditPorts::Held& held, Ticks wait) const {
    const CreditedPacket& packet = held.packet;
    context.send(upstream_[held.input], Credit{packet.link, packet.virtual_channel, packet.size},
                 wait);
  }

  NodeId node_;
  const Plan* plan_;
  std::uint64_t arrivals_ = 0;
  CreditPorts ports_;
  std::vector<Link<Credit>> upstream_;  ///< by input
};

}  // namespace tickwise::net
