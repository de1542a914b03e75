#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "net/clients.hpp"
#include "net/connection_table.hpp"
#include "net/credit_ports.hpp"
#include "net/reassembler.hpp"

namespace tickwise::net {

/// A packet that a failed link left with no way forward, back at its source.
struct Returned {
  CreditedPacket packet;
};

/// A host of a lossless fabric. Each connection is an input of its ports with one packet in it, so
/// connections take turns. Nothing is acknowledged, and a host takes whatever arrives.
class LosslessHost {
 public:
  struct PacingOver {
    std::uint32_t connection;
  };
  using Inbox = Messages<CreditedPacket, Credit, PortFree, Send, PacingOver, Returned, LinkChanged>;
  using Self = Context<LosslessHost>;

  LosslessHost(const EntityContext& context, std::shared_ptr<const Fabric> fabric);

  void receive(Self& context, const CreditedPacket& packet);
  void receive(Self& context, const Credit& credit) { serve(context, ports_.receive(credit)); }
  void receive(Self& context, PortFree event);
  void receive(Self& context, const Send& send);
  void receive(Self& context, PacingOver event) { offer(context, next_packet(event.connection)); }
  void receive(Self& context, const Returned& returned);
  void receive(Self& context, LinkChanged change);

  [[nodiscard]] const CreditPorts& ports() const { return ports_; }
  [[nodiscard]] Bytes progress(const Channel& channel);
  [[nodiscard]] NodeTotals totals() const { return totals_; }

 private:
  /// Connection n is input n + 1.
  static constexpr std::uint32_t kReturnedInput = 0;

  struct Message {
    Send send;
    Rate cap;
  };

  struct Connection {
    Channel channel;
    Fifo<Message> messages;
    std::uint64_t packets_made = 0;  ///< of the oldest message
    std::uint32_t sequence = 0;
    std::uint16_t generation = 0;
    Ticks paced_until;
  };

  struct Arrivals {
    std::uint16_t generation = 0;
    std::optional<std::uint32_t> end{};  ///< after the last packet, once that has come
    Reassembler reassembler{};
  };

  void restart(Connection& connection);
  CreditPorts::Held next_packet(std::uint32_t number);
  /// Queues the packet and returns its port, or else sets it aside.
  std::optional<std::uint32_t> place(const Self& context, const CreditPorts::Held& held);
  void offer(Self& context, const CreditPorts::Held& held);
  void serve(Self& context, std::uint32_t port);
  /// Follows a packet that has begun to leave, and returns the port of the next.
  std::optional<std::uint32_t> follow(Self& context, const CreditPorts::Held& sent, Ticks sending);

  NodeId node_;
  std::uint16_t generations_ = 0;
  std::shared_ptr<const Fabric> fabric_;
  CreditPorts ports_;
  NodeTotals totals_;
  ConnectionTable<Connection> connections_;
  ChannelMap<boost::container::small_vector<Arrivals, 1>> arrivals_;
  Clients clients_;
  std::vector<CreditPorts::Held> cut_off_;
};

}  // namespace tickwise::net
