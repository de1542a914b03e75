#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/pool.hpp"
#include "net/fabric.hpp"
#include "net/packet.hpp"
#include "net/serializer.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// A packet of the lossless fabric. It holds room in the buffer at the far end of `link`, on that
/// virtual channel, until it moves on.
struct CreditedPacket : Segment {
  LinkId link{};
  std::uint16_t virtual_channel = 0;
  /// Tells apart the connections that follow one another on a channel.
  std::uint16_t generation = 0;
};

/// Room that has come free at the far end of a link.
struct Credit {
  LinkId link;
  std::uint16_t virtual_channel;
  std::uint16_t bytes;
};

struct PortFree {
  std::uint32_t port;
};

/// The sending ends of a node's links in a lossless fabric. Each input has a queue for each port
/// and virtual channel, so that a packet never waits behind one that goes elsewhere. A port takes
/// its virtual channels in turn, and within each the inputs.
class CreditPorts {
 public:
  /// A packet, as it arrived, and the input that it came from.
  struct Held {
    CreditedPacket packet;
    std::uint32_t input = 0;
  };

  CreditPorts(const EntityContext& context, const Fabric& fabric, NodeId node);

  /// Sends the packet if nothing is in its way, and otherwise returns false.
  bool pass(EntityContext& context, std::uint32_t number, const CreditedPacket& packet);
  void enqueue(Ticks now, std::uint32_t number, const Held& held);
  /// Sends the packet whose turn it is, if the link is free and one has credit.
  std::optional<Held> transmit(EntityContext& context, std::uint32_t number);

  /// Schedules a `PortFree` if packets wait for the link.
  template <class Entity>
  void wake_when_free(Context<Entity>& context, std::uint32_t number) {
    Port& port = ports_[number];
    if (port.waiting > 0 && !port.is_waking && !port.is_starved) {
      port.is_waking = true;
      context.schedule(PortFree{number}, busy_for(number, context.now()));
    }
  }
  void receive(PortFree event) { ports_[event.port].is_waking = false; }
  /// Returns the port.
  std::uint32_t receive(const Credit& credit);
  /// Takes on a link's present bandwidth. If it has failed, this gives up its packets.
  std::vector<Held> adjust(const EntityContext& context, const Fabric& fabric, LinkId link);

  [[nodiscard]] Ticks busy_for(std::uint32_t number, Ticks now) const {
    return std::max(ports_[number].free_at, now) - now;
  }
  [[nodiscard]] std::size_t size() const { return ports_.size(); }
  [[nodiscard]] Bytes queued(std::uint32_t number, Ticks /*now*/) const {
    return {ports_[number].queued};
  }
  [[nodiscard]] LinkReport report(std::uint32_t number, Ticks end) const;
  /// The most that any port has used.
  [[nodiscard]] std::size_t virtual_channels() const;

 private:
  /// A virtual output queue. It exists while it has packets.
  struct Queue {
    std::uint32_t input = 0;
    std::uint32_t port = 0;
    std::uint16_t virtual_channel = 0;
    Fifo<CreditedPacket> packets;
  };

  struct VirtualChannel {
    double credit = 0;  ///< bytes
    Fifo<std::uint32_t> turns{};
  };

  struct Port {
    Link<CreditedPacket> link;
    Serializer serializer;
    bool descends = false;
    bool is_waking = false;
    bool is_starved = false;  ///< no waiting packet has credit
    std::uint32_t waiting = 0;
    Ticks free_at{-1};
    std::uint64_t bytes = 0;
    boost::container::small_vector<VirtualChannel, 1> channels{};
    std::uint32_t next_channel = 0;
    double buffer = 0;
    double ticks_per_byte = 0;
    double nominal_ticks_per_byte = 0;
    std::uint64_t queued = 0;  ///< bytes
    std::uint64_t peak = 0;
    Ticks queued_since{};
    double area = 0;  ///< the integral of `queued`, in byte-ticks

    void set_queued(Ticks now, std::uint64_t count);
  };

  /// The one that the packet takes from this port. It is made if it is new.
  static std::uint16_t virtual_channel_for(Port& port, const CreditedPacket& packet);
  void send(EntityContext& context, std::uint32_t number, CreditedPacket packet,
            std::uint16_t virtual_channel);
  Held dequeue(Ticks now, Port& port, VirtualChannel& channel);

  std::vector<Port> ports_;
  LinkId first_link_;
  Pool<Queue> queues_;
  std::vector<boost::container::small_vector<std::uint32_t, 2>> queues_by_input_;
};

}  // namespace tickwise::net
