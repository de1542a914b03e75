#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "net/fabric.hpp"
#include "net/packet.hpp"
#include "net/serializer.hpp"
#include "tickwise/core/prefetch.hpp"
#include "tickwise/kernel/context.hpp"

namespace tickwise::net {

/// The sending ends of a node's links, each with a drop-tail queue that marks. They keep no
/// packets: a FIFO knows when a packet will leave as soon as it arrives, so its next event is its
/// next hop. A queue is the bytes not yet on the wire, and is measured by the time that they will
/// take.
class OutputPorts {
 public:
  /// A host's ports never drop or mark.
  OutputPorts(const EntityContext& context, const Fabric& fabric, NodeId node);

  /// If the packet would leave before `not_before`, it is held back without holding up others.
  void enqueue(EntityContext& context, std::uint32_t number, Packet packet, Ticks not_before = {}) {
    Port& port = ports_[number];
    const Ticks now = context.now();
    const Ticks wait = port.backlog(now);
    Serializer serializer = port.serializer;
    const Ticks backlog = wait + serializer.time_for(packet.size, port.free_at >= now);
    if (backlog > port.routine_up_to) [[unlikely]] {
      const Verdict verdict = judge(number, wait, backlog, packet.size, packet.flags);
      if (verdict.dropped) {
        return;
      }
      packet.flags = verdict.flags;
    }
    port.serializer = serializer;
    port.free_at = packet.size == 0 ? port.free_at : saturating_add(now, backlog);
    port.bytes += packet.size;
    port.double_area += packet.size * static_cast<double>((wait + backlog).count);
    context.send(port.link, packet, std::max(backlog, not_before - now));
  }

  /// Takes on the link's present bandwidth. The queue drains at that, but its packets were sent on
  /// as they came, and keep their times.
  void adjust(const EntityContext& context, const Fabric& fabric, LinkId link);

  void prefetch_port(std::uint32_t number) const { prefetch(&ports_[number]); }

  [[nodiscard]] std::size_t size() const { return ports_.size(); }
  [[nodiscard]] Ticks free_at(std::uint32_t number) const { return ports_[number].free_at; }
  [[nodiscard]] double ticks_per_byte(std::uint32_t number) const {
    return details_[number].ticks_per_byte;
  }
  [[nodiscard]] Bytes queued(std::uint32_t number, Ticks now) const {
    return bytes_sent_in(number, ports_[number].backlog(now));
  }
  /// Over the time from zero to `end`, which is not before the last packet came.
  [[nodiscard]] LinkReport report(std::uint32_t number, Ticks end) const;

 private:
  /// All that most packets touch, in one cache line.
  struct alignas(64) Port {
    Link<Packet> link;
    Serializer serializer;
    Ticks free_at{-1};
    Ticks routine_up_to{};  ///< a longer backlog is a new peak, or congestion
    std::uint64_t bytes = 0;
    double double_area = 0;  ///< twice the integral of the queue, in byte-ticks

    [[nodiscard]] Ticks backlog(Ticks now) const { return std::max(free_at, now) - now; }
  };

  struct Details {
    double ticks_per_byte = 0;
    double nominal_ticks_per_byte = 0;
    Ticks drop_above{};
    Ticks mark_above{};
    Ticks congested_above{};
    Ticks peak{};  ///< since the last change of bandwidth
    LinkReport totals{};
  };

  struct Verdict {
    bool dropped;
    std::uint8_t flags;
  };

  Verdict judge(std::uint32_t number, Ticks wait, Ticks backlog, std::uint16_t size,
                std::uint8_t flags);
  [[nodiscard]] Bytes bytes_sent_in(std::uint32_t number, Ticks time) const;

  std::vector<Port> ports_;
  std::vector<Details> details_;
  LinkId first_link_;
};

}  // namespace tickwise::net
