#include "net/host.hpp"

#include <algorithm>
#include <utility>

namespace tickwise::net {

Host::Host(const EntityContext& context, std::shared_ptr<const Fabric> fabric)
    : id_{context.index()},
      header_(static_cast<std::uint16_t>(fabric->options().header.count)),
      ports_(context, *fabric, {id_.index}),
      turns_(ports_.size()),
      jitter_(context.stream("jitter")),
      fabric_(std::move(fabric)),
      clients_(context) {}

void Host::receive(Context<Host>& context, const Send& send) {
  const Channel& channel = send.channel;
  if (!clients_.needs_network(context, send)) {
    return;
  }
  Connection* connection = connections_.find(channel);
  if (connection == nullptr) {
    connection = open(context, channel);
  }
  if (connection == nullptr) {
    clients_.tell(context, Notice::Kind::failed, channel, send.id, send.size);
    return;
  }
  connection->sender.enqueue(send, *fabric_, take_rate_cap(context));
  attend(context, *connection);
}

/// Null if there is no route.
Host::Connection* Host::open(Context<Host>& context, const Channel& channel) {
  std::vector<LinkId> route;
  route.reserve(8);
  if (!fabric_->steering().usual_route(channel, route)) {
    return nullptr;
  }
  Rate slowest = fabric_->topology().link(route.front()).bandwidth;
  for (const LinkId link : route) {
    slowest = std::min(slowest, fabric_->topology().link(link).bandwidth);
  }
  const Ticks opened = std::max(context.now(), last_close_ + Ticks{1});
  return &connections_.emplace(
      channel, Connection{.sender = TcpSender(channel, *fabric_, context.timebase(), route, opened),
                          .slowest_ticks_per_byte = context.timebase().ticks_per_byte(slowest),
                          .port = route.front().index - fabric_->graph().first_link[id_.index]});
}

void Host::receive(Context<Host>& context, const Packet& packet) {
  if (packet.has(Packet::kClose)) [[unlikely]] {
    receivers_.erase(packet.channel());
    return;
  }
  ++totals_.arrivals;
  totals_.last_arrival = context.now();
  if (packet.has(Packet::kAcknowledgement)) {
    on_acknowledgement(context, packet);
  } else {
    on_data(context, packet);
  }
}

void Host::prefetch_for(const Packet& packet) const {
  ports_.prefetch_port(0);
  if (!packet.has(Packet::kAcknowledgement)) {
    prefetch(receivers_.recent(), 96);
  } else if (connections_.recent() != nullptr) {
    prefetch(connections_.recent(), sizeof(Connection));
    prefetch(turns_.data());
  }
}

void Host::on_data(Context<Host>& context, const Packet& data) {
  const Channel channel = data.channel();
  Reassembler* receiver = receivers_.find(channel);
  if (receiver == nullptr) {
    receiver = &receivers_.emplace(channel);
  }
  receiver->receive(data, header_, [&](std::uint32_t id, Bytes size) {
    clients_.tell(context, Notice::Kind::delivered, channel, id, size);
  });
  const Packet ack = data.acknowledgement(receiver->expected(), header_);
  ports_.enqueue(context, port_for(ack.channel()), ack);
}

void Host::on_acknowledgement(Context<Host>& context, const Packet& ack) {
  Connection* const connection = connections_.find(reversed(ack.channel()));
  if (connection == nullptr) {
    return;
  }
  connection->is_noisy = connection->is_noisy || ack.has(Packet::kHeldUp);
  TcpSender& sender = connection->sender;
  sender.on_acknowledgement(ack, context.now());
  while (const auto message = sender.take_acknowledged()) {
    clients_.tell(context, Notice::Kind::released, sender.channel(), message->id, message->size);
  }
  attend(context, *connection);
}

void Host::receive(Context<Host>& context, LinkFree event) {
  turns_[event.port].wake_scheduled = false;
  serve(context, event.port);
}

void Host::receive(Context<Host>& context, PacingOver event) {
  event.connection->has_turn = false;
  attend(context, *event.connection);
}

void Host::receive(Context<Host>& context, TimerDue event) {
  Connection& connection = *event.connection;
  connection.timer_due = Ticks::never();
  if (connection.sender.deadline() <= context.now()) {
    ++totals_.timeouts;
    // Senders that lost together would otherwise try again together, and collide every time.
    connection.sender.on_timeout(context.now(), jitter_.uniform() / 4);
    // Trying for ever would keep the run from ending.
    if (!connection.has_turn && !fabric_->steering().works_both_ways(connection.sender.channel())) {
      connection.has_turn = true;
      cut_off_.push_back(&connection);
    }
  }
  attend(context, connection);
}

void Host::receive(Context<Host>& context, LinkChanged change) {
  ports_.adjust(context, *fabric_, change.link);
  for (Connection* const connection : std::exchange(cut_off_, {})) {
    connection->has_turn = !fabric_->steering().works_both_ways(connection->sender.channel());
    if (connection->has_turn) {
      cut_off_.push_back(connection);
    } else {
      attend(context, *connection);
    }
  }
}

/// Acts on any change in a connection. It may close it.
void Host::attend(Context<Host>& context, Connection& connection) {
  follow_deadline(context, connection);
  if (!connection.has_turn && queue_or_rest(context, connection)) {
    serve(context, connection.port);
  }
}

/// Returns whether the connection now waits for its link. If it has finished, it is closed.
bool Host::queue_or_rest(Context<Host>& context, Connection& connection) {
  const TcpSender& sender = connection.sender;
  connection.has_turn = sender.has_packet();
  if (connection.has_turn && sender.paced_until() <= context.now()) {
    turns_[connection.port].waiting.push(&connection);
    return true;
  }
  if (connection.has_turn) {
    context.schedule(PacingOver{&connection}, sender.paced_until() - context.now());
  } else if (sender.is_finished() && fabric_->steering().keeps_order()) {
    // The route is first in, first out, so this follows any duplicate that is still on its way.
    Packet close{Segment::on(sender.channel())};
    close.flags = Packet::kClose;
    ports_.enqueue(context, connection.port, close, connection.held_until);
    context.cancel(connection.timer);
    totals_.retransmissions += sender.retransmissions();
    last_close_ = context.now();
    connections_.erase(sender.channel());
  }
  return false;
}

void Host::serve(Context<Host>& context, std::uint32_t port) {
  Turns& turns = turns_[port];
  while (!turns.wake_scheduled && !turns.waiting.empty()) {
    if (turns.link_free_at > context.now()) {
      context.schedule(LinkFree{port}, turns.link_free_at - context.now());
      turns.wake_scheduled = true;
      return;
    }
    Connection& connection = *turns.waiting.pop();
    if (turns_.size() > 1 && move_to_best_port(context, connection)) [[unlikely]] {
      continue;
    }
    if (connection.sender.has_packet()) {
      transmit(context, connection);
      turns.link_free_at = ports_.free_at(port);
    }
    queue_or_rest(context, connection);
  }
}

/// Returns whether the connection now waits at another port, since a link has failed or recovered.
bool Host::move_to_best_port(Context<Host>& context, Connection& connection) {
  const std::uint32_t port = port_for(connection.sender.channel());
  if (std::exchange(connection.port, port) == port) {
    return false;
  }
  Turns& turns = turns_[port];
  turns.waiting.push(&connection);
  if (!std::exchange(turns.wake_scheduled, true)) {
    context.schedule(LinkFree{port}, Ticks{});
  }
  return true;
}

void Host::transmit(Context<Host>& context, Connection& connection) {
  const Packet packet = connection.sender.next_packet(context.now());
  if (connection.is_noisy) {
    // Without noise, flows through a long queue lock into step, and the same one always escapes the
    // drops and marks. Up to a packet's time of jitter ends that (Floyd and Jacobson, 1992).
    const double sending = packet.size * ports_.ticks_per_byte(connection.port);
    const double jitter = packet.size * connection.slowest_ticks_per_byte * jitter_.uniform();
    const Ticks start = std::max(context.now(), ports_.free_at(connection.port));
    connection.held_until =
        std::max(connection.held_until,
                 saturating_add(start, {static_cast<std::int64_t>(sending + jitter)}));
  }
  ports_.enqueue(context, connection.port, packet, connection.held_until);
  follow_deadline(context, connection);
}

/// The deadline moves with nearly every acknowledgement. The timer is left to fire early and be set
/// again, and is replaced only if it would be late or there is nothing left to wait for.
void Host::follow_deadline(Context<Host>& context, Connection& connection) {
  const Ticks deadline = connection.sender.deadline();
  if (deadline < connection.timer_due ||
      (deadline == Ticks::never() && connection.timer_due != deadline)) [[unlikely]] {
    context.cancel(connection.timer);
    connection.timer_due = deadline;
    connection.timer = deadline == Ticks::never()
                           ? Timer{}
                           : context.start_timer(TimerDue{&connection}, deadline - context.now());
  }
}

std::uint32_t Host::port_for(const Channel& channel) const {
  return ports_.size() == 1 ? 0 : fabric_->steering().best_port({id_.index}, channel, 0);
}

Bytes Host::progress(const Channel& channel) {
  const Reassembler* const receiver = receivers_.find(channel);
  return receiver == nullptr ? Bytes{} : receiver->progress();
}

NodeTotals Host::totals() const {
  NodeTotals totals = totals_;
  for (const auto& [channel, connection] : connections_.all()) {
    totals.retransmissions += connection.sender.retransmissions();
  }
  return totals;
}

}  // namespace tickwise::net
