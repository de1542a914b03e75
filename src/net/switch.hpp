#pragma once

#include <cstdint>
#include <vector>

#include "net/output_ports.hpp"

namespace tickwise::net {

/// An output-queued, store-and-forward switch.
class Switch {
 public:
  using Inbox = Messages<Packet>;

  Switch(const EntityContext& context, const Fabric& fabric, NodeId node)
      : node_(node),
        router_(fabric.graph().router.get()),
        salt_(fabric.salt()),
        ports_(context, fabric, node) {}

  void receive(EntityContext& context, const Packet& packet) {
    arrivals_ += packet.has(Packet::kClose) ? 0U : 1U;
    ports_.enqueue(context, port_for(packet), packet);
  }

  void prefetch_for(const Packet& packet) const { ports_.prefetch_port(port_for(packet)); }

  [[nodiscard]] std::uint64_t arrivals() const { return arrivals_; }
  [[nodiscard]] const OutputPorts& ports() const { return ports_; }

 private:
  [[nodiscard]] std::uint32_t port_for(const Packet& packet) const {
    return router_->next_port(node_, packet.destination, packet.channel().entropy(salt_));
  }

  NodeId node_;
  const Router* router_;
  std::uint64_t salt_;
  std::uint64_t arrivals_ = 0;
  OutputPorts ports_;
};

}  // namespace tickwise::net
