#pragma once

#include <algorithm>
#include <cstdint>

#include "net/packet.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// The receiving end of a connection: it puts packets in order and acknowledges every one.
class TcpReceiver {
 public:
  /// Calls `deliver(id, size)` for each message that is now complete.
  /// Returns the acknowledgement.
  template <class Deliver>
  Packet receive(const Packet& data, std::uint16_t header, Deliver deliver) {
    const Segment segment{data.message, static_cast<std::uint16_t>(data.size - header),
                          data.has(Packet::kEndsMessage), true};
    const std::int32_t ahead = data.ahead_of(expected_);
    if (ahead == 0 && window_.empty()) [[likely]] {
      accept(segment, deliver);
    } else if (ahead >= 0) {
      while (std::ssize(window_.items()) <= ahead) {
        window_.push();
      }
      window_.items()[static_cast<std::size_t>(ahead)] = segment;
      while (!window_.empty() && window_.front().arrived) {
        accept(window_.pop(), deliver);
      }
    }

    Packet ack = Packet::on(reversed(data.channel()));
    ack.sent_at = data.sent_at;
    ack.sequence = static_cast<std::uint32_t>(expected_);
    ack.size = header;
    ack.flags = Packet::kAcknowledgement;
    ack.flags |= data.has(Packet::kMarked) ? Packet::kMarked : 0U;
    return ack;
  }

  /// The bytes so far of the message that is arriving.
  [[nodiscard]] Bytes progress() const { return progress_; }

  /// No acknowledgement leaves before this. It never goes back, so they keep their order.
  [[nodiscard]] Ticks held_until() const { return held_until_; }
  void hold_until(Ticks time) { held_until_ = std::max(held_until_, time); }

 private:
  struct Segment {
    std::uint32_t message = 0;
    std::uint16_t payload = 0;
    bool ends_message = false;
    bool arrived = false;
  };

  template <class Deliver>
  void accept(const Segment& segment, Deliver& deliver) {
    ++expected_;
    progress_.count += segment.payload;
    if (segment.ends_message) {
      deliver(segment.message, std::exchange(progress_, {}));
    }
  }

  std::uint64_t expected_ = 0;
  Bytes progress_;
  Ticks held_until_;
  Fifo<Segment> window_;  ///< from `expected_` on, while there is a gap
};

}  // namespace tickwise::net
