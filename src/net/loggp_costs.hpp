#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "tickwise/net/loggp_model.hpp"

namespace tickwise::net {

/// When a NIC can next begin to send, and to receive.
struct NicClocks {
  Ticks sending;
  Ticks receiving;
};

/// The arithmetic of LogGP. A message can begin at either end once the CPU and the NIC are free.
class LogGPCosts {
 public:
  LogGPCosts(const LogGPOptions& options, const Timebase& timebase)
      : options_(options),
        timebase_(timebase),
        overhead_(timebase.constant(options.overhead, "LogGP's o")),
        gap_(timebase.constant(options.gap, "LogGP's g")),
        flight_(timebase.round(options.overhead + options.latency)) {}

  /// From the start of sending until the first byte arrives.
  [[nodiscard]] Ticks flight() const { return flight_; }
  [[nodiscard]] bool is_eager(Bytes size) const { return size <= options_.eager_limit; }

  /// Of the bytes after the first.
  [[nodiscard]] Ticks streaming(Bytes size) const { return for_rest(size, options_.gap_per_byte); }
  [[nodiscard]] Ticks streaming(Bytes size, Rate cap) const {
    return std::max(streaming(size), for_rest(size, {1 / cap.bytes_per_second()}));
  }

  /// These two begin a message, and move the clocks to when each is free again.
  void send(Ticks now, Bytes size, Ticks streaming_time, Ticks& cpu, NicClocks& nic) const {
    cpu = after(now, overhead_, for_rest(size, options_.overhead_per_byte));
    nic.sending = after(now, gap_, streaming_time);
  }
  void receive(Ticks now, Bytes size, Ticks streaming_time, Ticks& cpu, NicClocks& nic) const {
    cpu =
        after(now, overhead_, std::max(for_rest(size, options_.overhead_per_byte), streaming_time));
    nic.receiving = after(now, gap_, streaming_time);
  }

 private:
  [[nodiscard]] Ticks for_rest(Bytes size, Duration each) const {
    const auto rest = static_cast<std::int64_t>(std::max<std::uint64_t>(size.count, 1) - 1);
    return timebase_.round(static_cast<double>(rest) * each);
  }

  [[nodiscard]] Ticks after(Ticks now, Ticks fixed, Ticks more) const {
    return timebase_.later(now, saturating_add(fixed, more));
  }

  LogGPOptions options_;
  Timebase timebase_;
  Ticks overhead_;
  Ticks gap_;
  Ticks flight_;
};

/// What a LogGP network shares with a client that has CPUs of its own, and so takes the place of
/// the model's hosts. Only the partition of a host touches its NIC.
struct LogGPState {
  LogGPOptions options;
  /// The lookahead between hosts, which is zero if a sender may wait for its receiver.
  Duration minimum_delay;
  Bytes largest_message;
  std::vector<NicClocks> nics;
  std::optional<LogGPCosts> known_costs{};

  /// The first call is while the entities are built, which is on one thread.
  const LogGPCosts& costs(const Timebase& timebase) {
    return known_costs ? *known_costs : known_costs.emplace(options, timebase);
  }
};

/// Null if the network has another model.
std::shared_ptr<LogGPState> loggp_state_of(const Network& network);

}  // namespace tickwise::net
