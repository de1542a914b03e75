#include "net/output_ports.hpp"

#include <cmath>
#include <limits>

namespace tickwise::net {
namespace {

/// The cap keeps sums of a few waits within 64 bits.
Ticks limit_of(double ticks) {
  return std::isinf(ticks) ? Ticks::never()
                           : Ticks{static_cast<std::int64_t>(std::min(std::ceil(ticks), 0x1p60))};
}

}  // namespace

OutputPorts::OutputPorts(const EntityContext& context, const Fabric& fabric, NodeId node) {
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  const Timebase& timebase = context.timebase();
  const bool is_host = node.index < fabric.topology().host_count();
  const std::vector<Link<Packet>> links = context.links<Packet>();
  ports_.reserve(links.size());
  details_.reserve(links.size());
  LinkId id{fabric.graph().first_link[node.index]};
  for (const Link<Packet>& link : links) {
    const Rate bandwidth = fabric.topology().link(id).bandwidth;
    const double ticks_per_byte = timebase.ticks_per_byte(bandwidth);
    if (ticks_per_byte > Serializer::kMaxTicksPerByte) {
      throw TimeOverflowError("a link of " + to_string(bandwidth) + " is too slow for ticks of " +
                              to_string(timebase.tick()) + "; pass a coarser tick=");
    }
    const double buffer = is_host ? kUnlimited : fabric.buffer(bandwidth);
    const double threshold = is_host ? kUnlimited : fabric.ecn_threshold(bandwidth);
    const auto mtu = static_cast<double>(fabric.options().mtu.count);
    const double congested = std::min(threshold, (buffer - mtu) / 2);
    ports_.push_back({link, Serializer(ticks_per_byte)});
    // The extra tick forgives rounding, which would drop from a stream that fits exactly.
    details_.push_back({ticks_per_byte, limit_of((buffer * ticks_per_byte) + 1),
                        limit_of(threshold * ticks_per_byte), limit_of(congested * ticks_per_byte),
                        Ticks{}, LinkReport{.buffer = buffer, .ecn_threshold = threshold}});
    ++id.index;
  }
}

/// Drops a packet if it does not fit, or else marks it if the queue that it meets is too long.
OutputPorts::Verdict OutputPorts::judge(std::uint32_t number, Ticks wait, Ticks backlog,
                                        std::uint16_t size, std::uint8_t flags) {
  Details& details = details_[number];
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
  report.peak_queue = bytes_sent_in(number, details.peak).count;
  if (end.count > 0) {
    const auto span = static_cast<double>(end.count);
    const auto left = static_cast<double>(port.backlog(end).count);
    report.utilization = ((static_cast<double>(port.bytes) * details.ticks_per_byte) - left) / span;
    report.mean_queue = (port.double_area - (left * left / details.ticks_per_byte)) / 2 / span;
  }
  return report;
}

}  // namespace tickwise::net
