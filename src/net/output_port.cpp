#include "net/output_port.hpp"

#include <cmath>
#include <limits>

namespace tickwise::net {
namespace {

/// Keeps sums of a few waits within 64 bits.
constexpr double kLongestWait = 0x1p60;

Ticks at_most_longest(double ticks) {
  return {static_cast<std::int64_t>(std::min(std::ceil(ticks), kLongestWait))};
}

}  // namespace

std::vector<OutputPort> OutputPort::of_node(const EntityContext& context, const Fabric& fabric,
                                            NodeId node) {
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  const Timebase& timebase = context.timebase();
  const bool is_host = node.index < fabric.topology().host_count();
  const std::vector<Link<Packet>> links = context.links<Packet>();
  std::vector<OutputPort> ports;
  ports.reserve(links.size());
  LinkId id{fabric.graph().first_link[node.index]};
  for (const Link<Packet>& link : links) {
    const Rate bandwidth = fabric.topology().link(id).bandwidth;
    const double ticks_per_byte = timebase.ticks_per_second() / bandwidth.bytes_per_second();
    const double packet_ticks = ticks_per_byte * static_cast<double>(fabric.options().mtu.count);
    if (packet_ticks > kLongestWait) {
      timebase.overflow(8 * packet_ticks * timebase.tick());
    }
    ports.push_back(OutputPort(link, ticks_per_byte,
                               is_host ? kUnlimited : fabric.buffer(bandwidth),
                               is_host ? kUnlimited : fabric.ecn_threshold(bandwidth)));
    ++id.index;
  }
  return ports;
}

OutputPort::OutputPort(Link<Packet> link, double ticks_per_byte, double buffer,
                       double ecn_threshold)
    : link_(link),
      ticks_per_byte_(ticks_per_byte),
      // The extra tick forgives rounding, which would drop from a stream that fits exactly.
      drop_above_(std::isinf(buffer) ? Ticks::never()
                                     : at_most_longest((buffer * ticks_per_byte) + 1)),
      mark_above_(at_most_longest(ecn_threshold * ticks_per_byte)),
      totals_{.buffer = buffer, .ecn_threshold = ecn_threshold} {
  congested_above_ = std::min(Ticks{drop_above_.count / 2}, mark_above_);
}

Bytes OutputPort::bytes_sent_in(Ticks time) const {
  return {
      static_cast<std::uint64_t>(std::round(static_cast<double>(time.count) / ticks_per_byte_))};
}

LinkReport OutputPort::report(Ticks end) const {
  LinkReport report = totals_;
  report.final_queue = std::min(queued(end).count, bytes_);
  report.bytes = bytes_ - report.final_queue;
  report.peak_queue = bytes_sent_in(peak_).count;
  if (end.count > 0) {
    const auto span = static_cast<double>(end.count);
    const auto left = static_cast<double>(backlog(end).count);
    report.utilization = ((static_cast<double>(bytes_) * ticks_per_byte_) - left) / span;
    report.mean_queue = (double_area_ - (left * left / ticks_per_byte_)) / 2 / span;
  }
  return report;
}

}  // namespace tickwise::net
