#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tickwise/kernel/detail/event.hpp"

namespace tickwise::detail {

/// The part of an event that stays outside the queue. Only timers and parcels pay for one.
struct Envelope {
  Port port = 0;
  std::uint64_t serial = 0;  ///< unique in its partition; zero once cancelled or delivered
  Parcel parcel;
};

/// The envelopes of one partition's pending events.
class Envelopes {
 public:
  /// Returns what the event must carry in place of `port`.
  Port seal(Port port, Parcel parcel) {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(envelopes_.size()));
      envelopes_.emplace_back();
    }
    const Port sealed = free_.back() | kEnvelopeFlag;
    free_.pop_back();
    at(sealed) = {port, ++last_serial_, std::move(parcel)};
    return sealed;
  }

  /// Frees the envelope of an event that has left the queue, and returns what it held.
  Envelope open(Port sealed) {
    free_.push_back(sealed & ~kEnvelopeFlag);
    cancelled_ -= at(sealed).serial == 0 ? 1U : 0U;
    return std::exchange(at(sealed), {});
  }

  [[nodiscard]] std::uint64_t last_serial() const { return last_serial_; }
  [[nodiscard]] std::size_t cancelled_count() const { return cancelled_; }

  [[nodiscard]] bool is_cancelled(const Event& event) {
    return (event.port & kEnvelopeFlag) != 0 && at(event.port).serial == 0;
  }

  /// Returns whether the envelope with that serial was still pending.
  bool cancel(Port sealed, std::uint64_t serial) {
    if (at(sealed).serial != serial) {
      return false;
    }
    at(sealed).serial = 0;
    ++cancelled_;
    return true;
  }

 private:
  Envelope& at(Port sealed) { return envelopes_.at(sealed & ~kEnvelopeFlag); }

  std::vector<Envelope> envelopes_;
  std::vector<std::uint32_t> free_;
  std::uint64_t last_serial_ = 0;
  std::size_t cancelled_ = 0;
};

}  // namespace tickwise::detail
