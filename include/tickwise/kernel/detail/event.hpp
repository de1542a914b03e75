#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tickwise/core/time.hpp"
#include "tickwise/kernel/message.hpp"

namespace tickwise::detail {

/// A port number names one entity's inbox for one message type, within a partition. Ports come in
/// pages that share a handler, so the dispatch table has an entry per page, not per entity.
using Port = std::uint32_t;
inline constexpr unsigned kPortPageBits = 12;
/// Set in place of a port when the event has an `Envelope`, whose index is in the other bits.
inline constexpr Port kEnvelopeFlag = Port{1} << 31U;

/// The time of an event is never negative, so the queue works on its bits.
inline std::uint64_t tick_of(Ticks time) { return static_cast<std::uint64_t>(time.count); }

struct Event {
  Ticks time;
  EntityId sender;
  Port port;
  alignas(8) std::array<std::byte, kMaxMessageSize> payload;

  template <Message M>
  void fill(Ticks when, EntityId from, Port to, const M& message) {
    time = when;
    sender = from;
    port = to;
    if constexpr (!std::is_empty_v<M>) {
      std::memcpy(payload.data(), &message, sizeof(M));
    }
  }

  template <Message M>
  [[nodiscard]] M message() const {
    std::array<std::byte, sizeof(M)> bytes;  // NOLINT(*-member-init): filled on the next line
    std::memcpy(bytes.data(), payload.data(), sizeof(M));
    return std::bit_cast<M>(bytes);
  }
};

/// The order of delayed events, but for the send count. One sender's events reach a queue in the
/// order sent, so a stable queue needs no count.
inline bool precedes(const Event& a, const Event& b) {
  // Adding the borrow of the senders' comparison compares both keys without a branch.
  return tick_of(a.time) < tick_of(b.time) + static_cast<std::uint64_t>(a.sender < b.sender);
}

}  // namespace tickwise::detail
