#pragma once

#include <cstdint>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

inline Channel reversed(const Channel& channel) {
  return {channel.destination, channel.source, channel.number, channel.client};
}

/// What every kind of packet has. It never holds parts of two messages.
struct Segment {
  static constexpr std::uint8_t kAcknowledgement = 1;
  /// Frees the receiver's state. In TCP it has no size, so it is never dropped and delays nothing.
  static constexpr std::uint8_t kClose = 2;
  static constexpr std::uint8_t kEndsMessage = 4;
  static constexpr std::uint8_t kEcnCapable = 8;
  /// On data, a switch marked it. On an acknowledgement, the data was marked.
  static constexpr std::uint8_t kMarked = 16;
  /// The data met a long queue, whether or not it could be marked.
  static constexpr std::uint8_t kHeldUp = 32;
  /// It came from a node with a higher number.
  static constexpr std::uint8_t kDescending = 64;

  HostId source{};
  HostId destination{};
  std::uint32_t channel_number = 0;
  /// The low bits of the packet's number; in an acknowledgement, of the next one expected.
  std::uint32_t sequence = 0;
  std::uint32_t message = 0;
  std::uint16_t size = 0;  ///< on the wire
  ClientId client{};
  std::uint8_t flags = 0;

  static Segment on(const Channel& channel) {
    return {.source = channel.source,
            .destination = channel.destination,
            .channel_number = channel.number,
            .client = channel.client};
  }

  [[nodiscard]] bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] Channel channel() const { return {source, destination, channel_number, client}; }

  /// How far `sequence` is ahead of a nearby packet number; negative if it is behind.
  [[nodiscard]] std::int32_t ahead_of(std::uint64_t number) const {
    return static_cast<std::int32_t>(sequence - static_cast<std::uint32_t>(number));
  }
};

/// A packet of TCP is a value that fills one event.
struct Packet : Segment {
  Ticks sent_at{};  ///< an acknowledgement echoes the data's

  [[nodiscard]] Packet acknowledgement(std::uint32_t expected, std::uint16_t header) const {
    Packet ack{on(reversed(channel())), sent_at};
    ack.sequence = expected;
    ack.size = header;
    ack.flags = (flags & static_cast<unsigned>(kMarked | kHeldUp)) | kAcknowledgement;
    return ack;
  }
};

}  // namespace tickwise::net
