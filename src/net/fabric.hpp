#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "net/steering.hpp"
#include "tickwise/net/packet_model.hpp"

namespace tickwise::net {

/// A packet model's options applied to a topology, with the defaults worked out. All the entities
/// of a network share one, and only read it.
class Fabric {
 public:
  Fabric(const Topology& topology, PacketOptions options, Seed seed);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const SwitchGraph& graph() const { return *topology_.graph(); }
  [[nodiscard]] const PacketOptions& options() const { return options_; }
  [[nodiscard]] const Steering& steering() const { return steering_; }
  [[nodiscard]] Steering& steering() { return steering_; }
  [[nodiscard]] std::uint64_t payload() const { return options_.mtu.count - options_.header.count; }
  [[nodiscard]] Duration base_round_trip() const { return base_round_trip_; }
  [[nodiscard]] Duration min_rto() const { return min_rto_; }

  /// In bytes, for a switch's port.
  [[nodiscard]] double buffer(Rate bandwidth) const;
  [[nodiscard]] double ecn_threshold(Rate bandwidth) const;

  /// Even an empty message takes one.
  [[nodiscard]] std::uint64_t packets_in(Bytes message) const {
    return message.count == 0 ? 1 : ((message.count - 1) / payload()) + 1;
  }
  /// The size on the wire of a message's last packet.
  [[nodiscard]] std::uint64_t last_packet_of(Bytes message) const {
    return message.count - ((packets_in(message) - 1) * payload()) + options_.header.count;
  }

  /// At the link's present bandwidth, or at its own while it has failed.
  [[nodiscard]] double ticks_per_byte(LinkId link, const Timebase& timebase) const;

  /// Of a full packet along an idle route, and of its acknowledgement back over the same cables.
  [[nodiscard]] Duration round_trip(std::span<const LinkId> route) const;
  /// When the last byte of a message arrives, if its packets leave back to back on an idle route.
  [[nodiscard]] Ticks idle_time(std::span<const LinkId> route, Bytes size,
                                const Timebase& timebase) const;

 private:
  Topology topology_;
  PacketOptions options_;
  Steering steering_;
  Duration base_round_trip_;
  Duration min_rto_;
};

/// What one host or switch has counted.
struct NodeTotals {
  std::uint64_t arrivals = 0;
  std::uint64_t retransmissions = 0;
  std::uint64_t timeouts = 0;
  Ticks last_arrival{};
};

/// `packet` is the size of one full packet.
double bytes_in(const Amount& amount, std::uint64_t packet);

}  // namespace tickwise::net
