#include "net/credit_ports.hpp"

#include <algorithm>
#include <limits>

#include "core/require.hpp"

namespace tickwise::net {

void CreditPorts::Port::set_queued(Ticks now, std::uint64_t count) {
  area += static_cast<double>(queued) * static_cast<double>((now - queued_since).count);
  if (now > queued_since) {  // a packet that leaves at the tick when it came did not wait
    peak = std::max(peak, queued);
  }
  queued_since = now;
  queued = count;
}

CreditPorts::CreditPorts(const EntityContext& context, const Fabric& fabric, NodeId node)
    : first_link_{fabric.graph().first_link[node.index]} {
  LinkId id = first_link_;
  for (const Link<CreditedPacket>& link : context.links<CreditedPacket>()) {
    const NodeId target = fabric.graph().link_target[id.index];
    const Rate bandwidth = fabric.topology().link(id).bandwidth;
    const bool to_host = target.index < fabric.topology().host_count();
    ports_.push_back(
        {.link = link,
         .serializer = Serializer(1),
         .descends = target < node,
         .buffer = to_host ? std::numeric_limits<double>::infinity() : fabric.buffer(bandwidth),
         .nominal_ticks_per_byte = context.timebase().ticks_per_byte(bandwidth)});
    adjust(context, fabric, id);
    ++id.index;
  }
}

/// A packet moves to the next virtual channel where its route turns from falling node numbers to
/// rising ones. On one channel routes then only rise and fall, as in up*/down* routing (Schroeder
/// et al., 1991), so buffers cannot wait for each other in a circle. A tree needs only one.
std::uint16_t CreditPorts::virtual_channel_for(Port& port, const CreditedPacket& packet) {
  const bool turns_up = packet.has(Segment::kDescending) && !port.descends;
  const std::size_t channel = packet.virtual_channel + (turns_up ? 1U : 0U);
  if (channel >= port.channels.size()) [[unlikely]] {
    require_between(static_cast<std::int64_t>(channel) + 1, 1, 65'535,
                    "the number of virtual channels that a route needs");
    port.channels.resize(channel + 1, {port.buffer});
  }
  return static_cast<std::uint16_t>(channel);
}

void CreditPorts::send(EntityContext& context, std::uint32_t number, CreditedPacket packet,
                       std::uint16_t virtual_channel) {
  Port& port = ports_[number];
  const Ticks time = port.serializer.time_for(packet.size, port.free_at == context.now());
  port.free_at = saturating_add(context.now(), time);
  port.bytes += packet.size;
  port.channels[virtual_channel].credit -= packet.size;
  packet.link = {first_link_.index + number};
  packet.virtual_channel = virtual_channel;
  packet.flags = static_cast<std::uint8_t>((packet.flags & ~unsigned{Segment::kDescending}) |
                                           (port.descends ? Segment::kDescending : 0U));
  context.send(port.link, packet, time);
}

bool CreditPorts::pass(EntityContext& context, std::uint32_t number, const CreditedPacket& packet) {
  Port& port = ports_[number];
  const std::uint16_t channel = virtual_channel_for(port, packet);
  if (port.waiting > 0 || port.free_at > context.now() ||
      port.channels[channel].credit < packet.size) {
    return false;
  }
  send(context, number, packet, channel);
  return true;
}

void CreditPorts::enqueue(Ticks now, std::uint32_t number, const Held& held) {
  Port& port = ports_[number];
  const std::uint16_t channel = virtual_channel_for(port, held.packet);
  if (held.input >= queues_by_input_.size()) {
    queues_by_input_.resize(held.input + 1);
  }
  auto& own = queues_by_input_[held.input];
  auto found = std::ranges::find_if(own, [&](std::uint32_t queue) {
    return queues_[queue].port == number && queues_[queue].virtual_channel == channel;
  });
  if (found == own.end()) {
    found = own.insert(own.end(), queues_.take());
    Queue& queue = queues_[*found];
    queue.input = held.input;
    queue.port = number;
    queue.virtual_channel = channel;
    port.channels[channel].turns.push(*found);
    port.is_starved = false;
  }
  queues_[*found].packets.push(held.packet);
  ++port.waiting;
  port.set_queued(now, port.queued + held.packet.size);
}

CreditPorts::Held CreditPorts::dequeue(Ticks now, Port& port, VirtualChannel& channel) {
  const std::uint32_t number = channel.turns.pop();
  Queue& queue = queues_[number];
  const Held held{queue.packets.pop(), queue.input};
  if (queue.packets.empty()) {
    auto& own = queues_by_input_[queue.input];
    own.erase(std::ranges::find(own, number));
    queues_.free(number);
  } else {
    channel.turns.push(number);
  }
  --port.waiting;
  port.set_queued(now, port.queued - held.packet.size);
  return held;
}

std::optional<CreditPorts::Held> CreditPorts::transmit(EntityContext& context,
                                                       std::uint32_t number) {
  Port& port = ports_[number];
  if (port.waiting == 0 || port.free_at > context.now()) {
    return std::nullopt;
  }
  for (std::size_t tried = 0; tried < port.channels.size(); ++tried) {
    const std::uint32_t turn = port.next_channel < port.channels.size() ? port.next_channel : 0;
    port.next_channel = turn + 1;
    VirtualChannel& channel = port.channels[turn];
    if (!channel.turns.empty() &&
        queues_[channel.turns.front()].packets.front().size <= channel.credit) {
      const Held held = dequeue(context.now(), port, channel);
      send(context, number, held.packet, static_cast<std::uint16_t>(turn));
      return held;
    }
  }
  port.is_starved = true;
  return std::nullopt;
}

std::uint32_t CreditPorts::receive(const Credit& credit) {
  const std::uint32_t number = credit.link.index - first_link_.index;
  ports_[number].channels[credit.virtual_channel].credit += credit.bytes;
  ports_[number].is_starved = false;
  return number;
}

std::vector<CreditPorts::Held> CreditPorts::adjust(const EntityContext& context,
                                                   const Fabric& fabric, LinkId link) {
  std::vector<Held> evicted;
  if (link.index - first_link_.index >= ports_.size()) {
    return evicted;
  }
  Port& port = ports_[link.index - first_link_.index];
  port.ticks_per_byte = fabric.ticks_per_byte(link, context.timebase());
  port.serializer = Serializer(port.ticks_per_byte);
  for (VirtualChannel& channel : port.channels) {
    while (fabric.steering().is_down(link) && !channel.turns.empty()) {
      evicted.push_back(dequeue(context.now(), port, channel));
    }
  }
  return evicted;
}

LinkReport CreditPorts::report(std::uint32_t number, Ticks end) const {
  const Port& port = ports_[number];
  const double unsent = static_cast<double>(busy_for(number, end).count) / port.ticks_per_byte;
  const double sent = std::max(static_cast<double>(port.bytes) - unsent, 0.0);
  LinkReport report{.bytes = static_cast<std::uint64_t>(std::round(sent)),
                    .peak_queue = std::max(port.peak, port.queued),
                    .final_queue = port.queued,
                    .buffer = port.buffer};
  if (end.count > 0) {
    const auto span = static_cast<double>(end.count);
    const auto since = static_cast<double>(std::max(end - port.queued_since, Ticks{}).count);
    report.utilization = sent * port.nominal_ticks_per_byte / span;
    report.mean_queue = (port.area + (static_cast<double>(port.queued) * since)) / span;
  }
  return report;
}

std::size_t CreditPorts::virtual_channels() const {
  std::size_t most = 0;
  for (const Port& port : ports_) {
    most = std::max(most, port.channels.size());
  }
  return most;
}

}  // namespace tickwise::net
