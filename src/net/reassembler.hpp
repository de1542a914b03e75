#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "net/packet.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// The receiving end of a connection, which puts packets in order.
class Reassembler {
 public:
  /// Calls `deliver(id, size)` for each message that is now complete.
  template <class Deliver>
  void receive(const Segment& data, std::uint16_t header, Deliver deliver) {
    const auto payload = static_cast<std::uint16_t>(data.size - header);
    const std::int32_t ahead = data.ahead_of(expected_);
    if (ahead == 0 && highest_ <= expected_) [[likely]] {
      ++expected_;
      progress_.count += payload;
      if (data.has(Segment::kEndsMessage)) {
        deliver(data.message, std::exchange(progress_, {}));
      }
    } else if (ahead >= 0) {
      hold(expected_ + static_cast<std::uint64_t>(ahead), data, payload);
      release(deliver);
    }
  }

  /// The low bits of the number of the first packet that is missing.
  [[nodiscard]] std::uint32_t expected() const { return static_cast<std::uint32_t>(expected_); }
  /// The bytes so far of the message that is arriving.
  [[nodiscard]] Bytes progress() const { return progress_; }

 private:
  struct MessageEnd {
    std::uint32_t id;
    std::uint16_t payload;
  };

  /// Notes a packet that came after a gap. All but the last of a message are full, so a bit will
  /// do.
  void hold(std::uint64_t number, const Segment& data, std::uint16_t payload) {
    const std::size_t word = (number / 64) - (expected_ / 64);
    while (arrived_.items().size() <= word) {
      arrived_.push();
    }
    arrived_.items()[word] |= std::uint64_t{1} << (number % 64);
    highest_ = std::max(highest_, number + 1);
    if (data.has(Segment::kEndsMessage)) {
      ends_[number] = {data.message, payload};
    } else {
      full_payload_ = payload;
    }
  }

  template <class Deliver>
  void release(Deliver& deliver) {
    while (expected_ < highest_ && ((arrived_.front() >> (expected_ % 64)) & 1U) != 0) {
      if (!ends_.empty() && ends_.begin()->first == expected_) {
        const MessageEnd end = ends_.extract(ends_.begin()).mapped();
        deliver(end.id, Bytes{std::exchange(progress_.count, 0) + end.payload});
      } else {
        progress_.count += full_payload_;
      }
      ++expected_;
      if (expected_ % 64 == 0 || expected_ == highest_) {
        arrived_.pop();
      }
    }
  }

  std::uint64_t expected_ = 0;
  std::uint64_t highest_ = 0;  ///< above `expected_` while there is a gap
  Bytes progress_;
  std::uint16_t full_payload_ = 0;
  Fifo<std::uint64_t> arrived_;  ///< a bit a packet, from the word that holds `expected_`
  std::map<std::uint64_t, MessageEnd> ends_;
};

}  // namespace tickwise::net
