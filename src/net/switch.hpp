#pragma once

#include <cstdint>
#include <memory>

#include "net/output_ports.hpp"

namespace tickwise::net {

/// An output-queued, store-and-forward switch.
class Switch {
 public:
  using Inbox = Messages<Packet, LinkChanged>;

  Switch(const EntityContext& context, const std::shared_ptr<const Fabric>& fabric)
      : node_{fabric->topology().host_count() + context.index()},
        router_(fabric->graph().router.get()),
        fabric_(fabric.get()),
        ports_(context, *fabric, node_) {}

  void receive(EntityContext& context, const Packet& packet) {
    arrivals_ += packet.has(Packet::kClose) ? 0U : 1U;
    ports_.enqueue(context, port_for(packet), packet);
  }

  void receive(const EntityContext& context, LinkChanged change) {
    ports_.adjust(context, *fabric_, change.link);
  }

  void prefetch_for(const Packet& packet) const { ports_.prefetch_port(port_for(packet)); }

  [[nodiscard]] NodeTotals totals() const { return {arrivals_}; }
  [[nodiscard]] const OutputPorts& ports() const { return ports_; }

 private:
  [[nodiscard]] std::uint32_t port_for(const Packet& packet) const {
    const Steering& steering = fabric_->steering();
    if (steering.is_plain()) [[likely]] {
      return router_->next_port(node_, packet.destination, steering.hash(packet.channel()));
    }
    const auto serial = static_cast<std::uint64_t>(packet.sent_at.count) + packet.sequence;
    return steering.best_port(node_, packet.channel(), serial);
  }

  NodeId node_;
  const Router* router_;
  const Fabric* fabric_;
  std::uint64_t arrivals_ = 0;
  OutputPorts ports_;
};

}  // namespace tickwise::net
