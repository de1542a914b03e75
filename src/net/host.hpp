#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "net/channel_map.hpp"
#include "net/clients.hpp"
#include "net/fabric.hpp"
#include "net/output_ports.hpp"
#include "net/reassembler.hpp"
#include "net/tcp_sender.hpp"
#include "tickwise/core/fifo.hpp"
#include "tickwise/kernel/context.hpp"

namespace tickwise::net {

/// The end of the connections at one host. Connections with a packet to send take turns on their
/// link, one packet each, so a host never queues more than one data packet and never drops.
class Host {
 public:
  struct Connection {
    TcpSender sender;
    double slowest_ticks_per_byte = 0;  ///< on its route
    std::uint32_t port = 0;
    bool is_noisy = false;  ///< it has met a long queue
    bool has_turn = false;  ///< it is in its port's `turns`, or waits for a `PacingOver` or a link
    Ticks held_until{};     ///< no packet leaves before this, so that jitter keeps their order
    Ticks timer_due = Ticks::never();
    Timer timer{};
  };

  struct LinkFree {
    std::uint32_t port;
  };
  // These stay within the host, and a connection outlives them.
  struct PacingOver {
    Connection* connection;
  };
  struct TimerDue {
    Connection* connection;
  };

  using Inbox = Messages<Packet, LinkFree, Send, PacingOver, TimerDue, LinkChanged>;

  Host(const EntityContext& context, std::shared_ptr<const Fabric> fabric);

  void receive(Context<Host>& context, const Packet& packet);
  void receive(Context<Host>& context, LinkFree event);
  void receive(Context<Host>& context, const Send& send);
  void receive(Context<Host>& context, PacingOver event);
  void receive(Context<Host>& context, TimerDue event);
  void receive(Context<Host>& context, LinkChanged change);

  void prefetch_for(const Packet& packet) const;

  [[nodiscard]] const OutputPorts& ports() const { return ports_; }
  [[nodiscard]] Bytes progress(const Channel& channel);
  [[nodiscard]] NodeTotals totals() const;

 private:
  struct Turns {
    Fifo<Connection*> waiting;
    Ticks link_free_at;  ///< when the last data packet has left
    bool wake_scheduled = false;
  };

  Connection* open(Context<Host>& context, const Channel& channel);
  void on_data(Context<Host>& context, const Packet& data);
  void on_acknowledgement(Context<Host>& context, const Packet& ack);
  void attend(Context<Host>& context, Connection& connection);
  bool queue_or_rest(Context<Host>& context, Connection& connection);
  void serve(Context<Host>& context, std::uint32_t port);
  bool move_to_best_port(Context<Host>& context, Connection& connection);
  void transmit(Context<Host>& context, Connection& connection);
  static void follow_deadline(Context<Host>& context, Connection& connection);
  [[nodiscard]] std::uint32_t port_for(const Channel& channel) const;

  HostId id_;
  std::uint16_t header_;
  OutputPorts ports_;
  std::vector<Turns> turns_;  ///< by port
  RandomStream jitter_;
  NodeTotals totals_;
  ChannelMap<Connection> connections_;
  ChannelMap<Reassembler> receivers_;
  std::shared_ptr<const Fabric> fabric_;
  Clients clients_;
  std::vector<Connection*> cut_off_;  ///< these timed out with no route, and wait for one
  Ticks last_close_{-1};
};

}  // namespace tickwise::net
