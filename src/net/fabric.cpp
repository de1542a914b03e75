#include "net/fabric.hpp"

#include <algorithm>
#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "net/serializer.hpp"

namespace tickwise::net {
namespace {

Duration time_to_send(double bytes, const LinkSpec& link) {
  return {bytes / link.bandwidth.bytes_per_second()};
}

/// The most that `measure` gives for a route to any host from host 0, which is linear to find and
/// at least half the diameter, or from the host before it, in case host 0 is cut off.
template <class Measure>
Duration longest(const Topology& topology, Measure measure) {
  Duration most;
  std::vector<LinkId> route;
  for (HostId host{1}; host.index < topology.host_count(); ++host.index) {
    for (const HostId source : {HostId{0}, HostId{host.index - 1}}) {
      if (topology.route(source, host, host.index, route)) {
        most = std::max(most, measure(route));
      }
    }
  }
  return most;
}

}  // namespace

double bytes_in(const Amount& amount, std::uint64_t packet) {
  const auto* packets = std::get_if<Packets>(&amount);
  return packets != nullptr ? packets->count * static_cast<double>(packet)
                            : static_cast<double>(std::get<Bytes>(amount).count);
}

Fabric::Fabric(const Topology& topology, PacketOptions options, Seed seed)
    : topology_(topology.switched()),
      options_(std::move(options)),
      steering_(topology_, options_.routing, seed) {
  base_round_trip_ = longest(topology_, [&](const auto& route) { return round_trip(route); });
  // Twice a round trip through full buffers, so that queueing alone does not cause timeouts.
  const auto congested_round_trip = [&](const std::vector<LinkId>& route) {
    Duration time = round_trip(route);
    for (const LinkId id : route) {
      const LinkSpec& link = topology_.link(id);
      time = time + time_to_send(std::min(buffer(link.bandwidth), 1e9), link);
    }
    return time;
  };
  min_rto_ = options_.min_rto ? *options_.min_rto : 2 * longest(topology_, congested_round_trip);
}

double Fabric::buffer(Rate bandwidth) const {
  const std::uint64_t mtu = options_.mtu.count;
  if (options_.buffer) {
    return bytes_in(*options_.buffer, mtu);
  }
  return std::round(std::max({4 * bandwidth.bytes_per_second() * base_round_trip_.seconds,
                              bytes_in(Packets{100}, mtu),
                              2 * bytes_in(options_.ecn_threshold.value_or(Packets{0}), mtu)}));
}

double Fabric::ecn_threshold(Rate bandwidth) const {
  const std::uint64_t mtu = options_.mtu.count;
  if (options_.ecn_threshold) {
    return bytes_in(*options_.ecn_threshold, mtu);
  }
  const double in_flight = bandwidth.bytes_per_second() * base_round_trip_.seconds;
  return std::round(
      std::min(std::max(in_flight / 2, bytes_in(Packets{20}, mtu)), buffer(bandwidth) / 2));
}

double Fabric::ticks_per_byte(LinkId link, const Timebase& timebase) const {
  const Rate rate =
      steering_.is_down(link) ? topology_.link(link).bandwidth : steering_.bandwidth(link);
  const double ticks = timebase.ticks_per_byte(rate);
  if (ticks > Serializer::kMaxTicksPerByte) {
    throw TimeOverflowError(
        formatted("a link of {} is too slow for ticks of {}; pass a coarser tick=", to_string(rate),
                  to_string(timebase.tick())));
  }
  return ticks;
}

Duration Fabric::round_trip(std::span<const LinkId> route) const {
  const auto bytes = static_cast<double>(options_.mtu.count + options_.header.count);
  Duration time;
  for (const LinkId id : route) {
    time = time + (2 * topology_.link(id).latency) + time_to_send(bytes, topology_.link(id));
  }
  return time;
}

Ticks Fabric::idle_time(std::span<const LinkId> route, Bytes size, const Timebase& timebase) const {
  const auto mtu = static_cast<double>(options_.mtu.count);
  const auto full_packets = static_cast<double>(packets_in(size) - 1);
  const auto last_packet = static_cast<double>(last_packet_of(size));
  // The times, without latency, at which the first and the last packet have left each link. The
  // full packets between them leave at the pace of the slowest link so far.
  Ticks first;
  Ticks last;
  Ticks latency;
  Duration slowest;
  for (const LinkId id : route) {
    const LinkSpec& link = topology_.link(id);
    if (full_packets > 0) {
      slowest = std::max(slowest, time_to_send(mtu, link));
      first = first + timebase.round(time_to_send(mtu, link));
      last = std::max(last, first + timebase.round((full_packets - 1) * slowest));
    }
    last = last + timebase.round(time_to_send(last_packet, link));
    latency = latency + timebase.round(link.latency);
  }
  return last + latency;
}

}  // namespace tickwise::net
