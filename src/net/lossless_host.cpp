#include "net/lossless_host.hpp"

#include <algorithm>
#include <utility>

namespace tickwise::net {

LosslessHost::LosslessHost(const EntityContext& context, std::shared_ptr<const Fabric> fabric)
    : node_{context.index()},
      fabric_(std::move(fabric)),
      ports_(context, *fabric_, node_),
      clients_(context) {}

void LosslessHost::receive(Self& context, const Send& send) {
  if (!clients_.needs_network(context, send)) {
    return;
  }
  const auto [number, is_new] = connections_.open(send.channel);
  Connection& connection = connections_[number];
  if (is_new) {
    if (!fabric_->graph().walk(node_, send.channel.destination, 0, [](LinkId) { return true; })) {
      connections_.close(number);
      clients_.tell(context, Notice::Kind::failed, send.channel, send.id, send.size);
      return;
    }
    restart(connection);
  }
  const bool was_idle = connection.messages.empty();
  connection.messages.push({send, take_rate_cap(context)});
  if (was_idle) {
    connection.paced_until = context.now();
    offer(context, next_packet(number));
  }
}

void LosslessHost::restart(Connection& connection) {
  connection.sequence = 0;
  connection.generation = generations_++;
}

CreditPorts::Held LosslessHost::next_packet(std::uint32_t number) {
  Connection& connection = connections_[number];
  const Send& send = connection.messages.front().send;
  CreditedPacket packet{Segment::on(connection.channel)};
  packet.generation = connection.generation;
  packet.sequence = connection.sequence++;
  packet.message = send.id;
  packet.size = static_cast<std::uint16_t>(fabric_->options().mtu.count);
  if (++connection.packets_made == fabric_->packets_in(send.size)) {
    connection.packets_made = 0;
    packet.size = static_cast<std::uint16_t>(fabric_->last_packet_of(send.size));
    packet.flags = Segment::kEndsMessage;
    if (send.closes_channel && connection.messages.items().size() == 1) {
      packet.flags |= Segment::kClose;
    }
  }
  return {packet, number + 1};
}

std::optional<std::uint32_t> LosslessHost::place(const Self& context,
                                                 const CreditPorts::Held& held) {
  const std::uint32_t port =
      fabric_->steering().working_port(node_, held.packet.channel(), held.packet.sequence);
  if (port == Router::kNoRoute) {
    cut_off_.push_back(held);
    return std::nullopt;
  }
  ports_.enqueue(context.now(), port, held);
  return port;
}

void LosslessHost::offer(Self& context, const CreditPorts::Held& held) {
  if (const auto port = place(context, held)) {
    serve(context, *port);
  }
}

void LosslessHost::serve(Self& context, std::uint32_t port) {
  const auto sent = ports_.transmit(context, port);
  if (sent && sent->input != kReturnedInput) {
    if (const auto next = follow(context, *sent, ports_.busy_for(port, context.now()))) {
      ports_.wake_when_free(context, *next);
    }
  }
  ports_.wake_when_free(context, port);
}

std::optional<std::uint32_t> LosslessHost::follow(Self& context, const CreditPorts::Held& sent,
                                                  Ticks sending) {
  const std::uint32_t number = sent.input - 1;
  Connection& connection = connections_[number];
  const Message message = connection.messages.front();
  if (sent.packet.has(Segment::kEndsMessage)) {
    connection.messages.pop();
    clients_.tell(context, Notice::Kind::released, connection.channel, message.send.id,
                  message.send.size, sending);
  }
  if (connection.messages.empty()) {
    if (sent.packet.has(Segment::kClose)) {
      connections_.close(number);
    }
    return std::nullopt;
  }
  if (sent.packet.has(Segment::kClose)) {
    restart(connection);
  }
  if (message.cap != kUncapped) {
    // It counts from when the packet was due, so that waiting for a turn does not lower the rate.
    const Ticks gap = context.timebase().round({sent.packet.size / message.cap.bytes_per_second()});
    connection.paced_until = std::max(saturating_add(connection.paced_until, gap), context.now());
    context.schedule(PacingOver{number}, connection.paced_until - context.now());
    return std::nullopt;
  }
  return place(context, next_packet(number));
}

void LosslessHost::receive(Self& context, PortFree event) {
  ports_.receive(event);
  serve(context, event.port);
}

void LosslessHost::receive(Self& context, const Returned& returned) {
  ++totals_.retransmissions;
  CreditedPacket packet = returned.packet;
  packet.virtual_channel = 0;
  packet.flags &= static_cast<std::uint8_t>(~unsigned{Segment::kDescending});
  offer(context, {packet, kReturnedInput});
}

void LosslessHost::receive(Self& context, LinkChanged change) {
  std::vector<CreditPorts::Held> waiting = ports_.adjust(context, *fabric_, change.link);
  waiting.insert(waiting.end(), cut_off_.begin(), cut_off_.end());
  cut_off_.clear();
  for (const CreditPorts::Held& held : waiting) {
    offer(context, held);
  }
}

void LosslessHost::receive(Self& context, const CreditedPacket& packet) {
  ++totals_.arrivals;
  totals_.last_arrival = context.now();
  const Channel channel = packet.channel();
  auto* all = arrivals_.find(channel);
  if (all == nullptr) {
    all = &arrivals_.emplace(channel);
  }
  auto arrivals = std::ranges::find(*all, packet.generation, &Arrivals::generation);
  if (arrivals == all->end()) {
    arrivals = all->insert(all->end(), Arrivals{packet.generation});
  }
  const auto header = static_cast<std::uint16_t>(fabric_->options().header.count);
  arrivals->reassembler.receive(packet, header, [&](std::uint32_t id, Bytes size) {
    clients_.tell(context, Notice::Kind::delivered, channel, id, size);
  });
  if (packet.has(Segment::kClose)) {
    arrivals->end = packet.sequence + 1;
  }
  if (arrivals->end == arrivals->reassembler.expected()) {
    all->erase(arrivals);
    if (all->empty()) {
      arrivals_.erase(channel);
    }
  }
}

Bytes LosslessHost::progress(const Channel& channel) {
  const auto* const all = arrivals_.find(channel);
  return all == nullptr ? Bytes{} : all->front().reassembler.progress();
}

}  // namespace tickwise::net
