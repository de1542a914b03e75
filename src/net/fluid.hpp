#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "net/clients.hpp"
#include "net/connection_table.hpp"
#include "net/fair_shares.hpp"
#include "net/steering.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// The one entity of the flow model. A connection is a flow while its oldest message moves.
class Fluid {
 public:
  struct LatencyOver {
    std::uint32_t connection;
  };
  struct Wake {};
  using Inbox = Messages<Send, LatencyOver, Wake, LinkChanged>;
  using Self = Context<Fluid>;

  Fluid(const EntityContext& context, const Topology& topology,
        std::shared_ptr<const Steering> steering);

  void receive(Self& context, const Send& send);
  void receive(Self& context, LatencyOver event);
  void receive(Self& context, Wake event);
  void receive(Self& context, LinkChanged change);

  [[nodiscard]] Bytes progress(const Channel& channel, Ticks now);
  /// The bytes that have crossed each link.
  [[nodiscard]] std::vector<double> carried(Ticks now);
  [[nodiscard]] Ticks last_activity() const { return last_activity_; }

 private:
  struct Message {
    Ticks ready;
    Bytes size;
    std::uint32_t id = 0;
    Rate cap;
  };

  enum class State : std::uint8_t { waiting, moving, cut_off };

  struct Connection {
    Channel channel;
    State state = State::waiting;
    bool is_off_course = false;  ///< its usual route has a failed link
    Ticks latency;
    double left = 0;  ///< of the oldest message, when it last began to move
    std::vector<LinkId> route;
    Fifo<Message> messages;
  };

  /// Brings the rates up to date with the changes of earlier ticks.
  void catch_up(Ticks now);
  void wake_at(Self& context, Ticks time);
  void wake_to_settle(Self& context);

  /// Returns false if the topology has no route.
  bool choose_route(const Self& context, Connection& connection);
  void begin_next(Self& context, std::uint32_t number);
  void move(const Self& context, std::uint32_t number);
  void reroute(Self& context, std::uint32_t number);
  void finish(Self& context, std::uint32_t number);
  void deliver(Self& context, Connection& connection);
  static void count(const Connection& connection, double bytes, std::vector<double>& carried);

  Topology topology_;
  std::shared_ptr<const Steering> steering_;
  Clients clients_;
  ConnectionTable<Connection> connections_;
  FairShares shares_;
  std::vector<double> carried_;
  Ticks last_activity_;
  Ticks wake_time_ = Ticks::never();
  Timer timer_;
};

}  // namespace tickwise::net
