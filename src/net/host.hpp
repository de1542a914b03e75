#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "net/channel_map.hpp"
#include "net/fabric.hpp"
#include "net/output_ports.hpp"
#include "net/tcp_receiver.hpp"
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
    bool has_turn = false;  ///< it is in its port's `turns`, or waits for a `PacingOver`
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

  struct Totals {
    std::uint64_t arrivals = 0;
    std::uint64_t retransmissions = 0;
    std::uint64_t timeouts = 0;
    Ticks last_arrival;
  };

  using Inbox = Messages<Packet, LinkFree, Send, PacingOver, TimerDue>;

  Host(const EntityContext& context, std::shared_ptr<const Fabric> fabric);

  void receive(Context<Host>& context, const Packet& packet);
  void receive(Context<Host>& context, LinkFree event);
  void receive(Context<Host>& context, const Send& send);
  void receive(Context<Host>& context, PacingOver event);
  void receive(Context<Host>& context, TimerDue event);

  void prefetch_for(const Packet& packet) const;

  [[nodiscard]] const OutputPorts& ports() const { return ports_; }
  [[nodiscard]] Bytes progress(const Channel& channel);
  [[nodiscard]] Totals totals() const;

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
  void transmit(Context<Host>& context, Connection& connection);
  static void follow_deadline(Context<Host>& context, Connection& connection);
  void notify(EntityContext& context, Notice::Kind kind, const Channel& channel, std::uint32_t id,
              Bytes size) const;

  HostId id_;
  std::uint16_t header_;
  OutputPorts ports_;
  std::vector<Turns> turns_;  ///< by port
  RandomStream jitter_;
  Totals totals_;
  ChannelMap<Connection> connections_;
  ChannelMap<TcpReceiver> receivers_;
  std::shared_ptr<const Fabric> fabric_;
  std::vector<Link<Notice>> clients_;
  Ticks last_close_{-1};
};

}  // namespace tickwise::net
