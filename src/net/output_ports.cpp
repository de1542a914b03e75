#include "net/output_ports.hpp"

#include <cmath>

namespace tickwise::net {
namespace {

/// The cap keeps sums of a few waits within 64 bits.
Ticks limit_of(double ticks) {
  return std::isinf(ticks) ? Ticks::never()
                           : Ticks{static_cast<std::int64_t>(std::min(std::ceil(ticks), 0x1p60))};
}

}  // namespace

OutputPorts::OutputPorts(const EntityContext& context, const Fabric& fabric, NodeId node)
    : first_link_{fabric.graph().first_link[node.index]} {
  const std::vector<Link<Packet>> links = context.links<Packet>();
  ports_.reserve(links.size());
  details_.reserve(links.size());
  LinkId id = first_link_;
  for (const Link<Packet>& link : links) {
    const Rate bandwidth = fabric.topology().link(id).bandwidth;
    const double ticks_per_byte = context.timebase().ticks_per_byte(bandwidth);
    ports_.push_back({link, Serializer(1)});
    Details& details = details_.emplace_back(Details{ticks_per_byte, ticks_per_byte});
    if (node.index >= fabric.topology().host_count()) {
      details.totals.buffer = fabric.buffer(bandwidth);
      details.totals.ecn_threshold = fabric.ecn_threshold(bandwidth);
    }
    adjust(context, fabric, id);
    ++id.index;
  }
}

void OutputPorts::adjust(const EntityContext& context, const Fabric& fabric, LinkId link) {
  const std::uint32_t number = link.index - first_link_.index;
  if (number >= ports_.size()) {
    return;
  }
  Details& details = details_[number];
  LinkReport& totals = details.totals;
  totals.peak_queue = std::max(totals.peak_queue, bytes_sent_in(number, details.peak).count);
  details.peak = {};
  const double ticks_per_byte = fabric.ticks_per_byte(link, context.timebase());
  if (Port& port = ports_[number]; port.free_at > context.now()) {
    const auto before = static_cast<double>(port.backlog(context.now()).count);
    const double bytes = before / details.ticks_per_byte;
    port.double_area += bytes * ((bytes * ticks_per_byte) - before);
    port.free_at = saturating_add(context.now(), limit_of(bytes * ticks_per_byte));
  }
  details.ticks_per_byte = ticks_per_byte;
  const auto mtu = static_cast<double>(fabric.options().mtu.count);
  // The extra tick forgives rounding, which would drop from a stream that fits exactly.
  details.drop_above =
      fabric.steering().is_down(link) ? Ticks{-1} : limit_of((totals.buffer * ticks_per_byte) + 1);
  details.mark_above = limit_of(totals.ecn_threshold * ticks_per_byte);
  details.congested_above =
      limit_of(std::min(totals.ecn_threshold, (totals.buffer - mtu) / 2) * ticks_per_byte);
  ports_[number].serializer = Serializer(ticks_per_byte);
  ports_[number].routine_up_to = {-1};
}

/// Drops a packet if it does not fit, or else marks it if the queue that it meets is too long.
OutputPorts::Verdict OutputPorts::judge(std::uint32_t number, Ticks wait, Ticks backlog,
                                        std::uint16_t size, std::uint8_t flags) {
  Details& details = details_[number];
  if ((flags & Packet::kClose) != 0) {
    return {false, flags};
  }
  if (backlog > details.drop_above) {
    ++details.totals.drops;
    details.totals.dropped_bytes += size;
    return {true, flags};
  }

  details.peak = std::max(details.peak, backlog);
  ports_[number].routine_up_to = std::min(details.peak, details.congested_above);
  if (wait > details.congested_above) {
    flags |= Packet::kHeldUp;
  }
  if (wait > details.mark_above && (flags & Packet::kEcnCapable) != 0) {
    flags |= Packet::kMarked;
    ++details.totals.marks;
  }
  return {false, flags};
}

Bytes OutputPorts::bytes_sent_in(std::uint32_t number, Ticks time) const {
  const double bytes = static_cast<double>(time.count) / ticks_per_byte(number);
  return {static_cast<std::uint64_t>(std::round(bytes))};
}

LinkReport OutputPorts::report(std::uint32_t number, Ticks end) const {
  const Port& port = ports_[number];
  const Details& details = details_[number];
  LinkReport report = details.totals;
  report.final_queue = std::min(queued(number, end).count, port.bytes);
  report.bytes = port.bytes - report.final_queue;
  report.peak_queue = std::max(report.peak_queue, bytes_sent_in(number, details.peak).count);
  if (end.count > 0) {
    const auto span = static_cast<double>(end.count);
    const auto left = static_cast<double>(port.backlog(end).count);
    const double sent = static_cast<double>(port.bytes) - (left / details.ticks_per_byte);
    report.utilization = std::max(sent, 0.0) * details.nominal_ticks_per_byte / span;
    report.mean_queue = (port.double_area - (left * left / details.ticks_per_byte)) / 2 / span;
  }
  return report;
}

}  // namespace tickwise::net
