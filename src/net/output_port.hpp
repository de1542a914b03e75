#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "net/fabric.hpp"
#include "net/packet.hpp"
#include "tickwise/kernel/context.hpp"

namespace tickwise::net {

/// Turns bytes into whole ticks, and carries the rounding error to the next packet of a stream.
class Serializer {
 public:
  Ticks time_for(std::uint16_t bytes, double ticks_per_byte, bool continues_stream) {
    const double exact =
        (bytes * ticks_per_byte) + (carry_ * static_cast<double>(continues_stream));
    const Ticks whole{static_cast<std::int64_t>(exact + 0.5)};  // NOLINT(*-incorrect-roundings)
    carry_ = exact - static_cast<double>(whole.count);
    return whole;
  }

 private:
  double carry_ = 0;  ///< from -0.5 to 0.5, so that `exact` + 0.5 is never negative
};

/// The sending end of a link, with a drop-tail queue that marks. It keeps no packets: a FIFO knows
/// when a packet will leave as soon as it arrives, so the packet's next event is its next hop.
/// The queue is the bytes not yet on the wire, and is measured by the time that they will take.
class alignas(64) OutputPort {
 public:
  /// The node's ports, in order. A host's never drop or mark.
  static std::vector<OutputPort> of_node(const EntityContext& context, const Fabric& fabric,
                                         NodeId node);

  /// If the packet would leave before `not_before`, it is held back without holding up others.
  void enqueue(EntityContext& context, Packet packet, Ticks not_before = {}) {
    const Ticks now = context.now();
    const Ticks wait = backlog(now);
    Serializer serializer = serializer_;
    const Ticks sending = serializer.time_for(packet.size, ticks_per_byte_, free_at_ >= now);
    if (wait + sending > congested_above_ && !admit(packet, wait, sending)) [[unlikely]] {
      return;
    }
    context.send(link_, packet, std::max(wait + sending, not_before - now));
    serializer_ = serializer;
    free_at_ = now + wait + sending;
    bytes_ += packet.size;
    double_area_ += packet.size * static_cast<double>((wait + wait + sending).count);
    peak_ = std::max(peak_, wait + sending);
  }

  [[nodiscard]] double ticks_per_byte() const { return ticks_per_byte_; }
  [[nodiscard]] Ticks free_at() const { return free_at_; }
  [[nodiscard]] Bytes queued(Ticks now) const { return bytes_sent_in(backlog(now)); }
  /// Over the time from zero to `end`, which is not before the last packet came.
  [[nodiscard]] LinkReport report(Ticks end) const;

 private:
  OutputPort(Link<Packet> link, double ticks_per_byte, double buffer, double ecn_threshold);

  [[nodiscard]] Ticks backlog(Ticks now) const { return std::max(free_at_, now) - now; }
  [[nodiscard]] Bytes bytes_sent_in(Ticks time) const;

  /// Drops the packet if it does not fit, or else marks it if the queue that it meets is too long.
  bool admit(Packet& packet, Ticks wait, Ticks sending) {
    if (wait + sending > drop_above_) {
      ++totals_.drops;
      totals_.dropped_bytes += packet.size;
      return false;
    }
    if (wait > congested_above_) {
      packet.flags |= Packet::kHeldUp;
    }
    if (wait > mark_above_ && packet.has(Packet::kEcnCapable)) {
      packet.flags |= Packet::kMarked;
      ++totals_.marks;
    }
    return true;
  }

  Link<Packet> link_;
  Ticks free_at_{-1};
  Serializer serializer_;
  double ticks_per_byte_;
  Ticks congested_above_;
  std::uint64_t bytes_ = 0;
  double double_area_ = 0;  ///< twice the integral of the queue, in byte-ticks
  Ticks peak_;
  Ticks drop_above_;
  Ticks mark_above_;
  LinkReport totals_;
};

}  // namespace tickwise::net
