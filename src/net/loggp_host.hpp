#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "net/clients.hpp"
#include "net/loggp_costs.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// A host with one CPU and one NIC. Of the messages that could begin, in or out, the one that was
/// sent first goes first. Notices come when the CPU has spent its overhead.
class LogGPHost {
 public:
  /// A message whose first byte arrives.
  struct Arrival {
    HostId source;
    std::uint32_t channel_number = 0;
    std::uint32_t id = 0;
    ClientId client{};
    Bytes size;
    Ticks streaming;
  };
  /// The receiver has taken a message above the eager limit.
  struct Taken {
    Send send;
  };
  struct Wake {};
  using Inbox = Messages<Send, Arrival, Taken, Wake>;
  using Self = Context<LogGPHost>;

  LogGPHost(const EntityContext& context, LogGPState& state)
      : state_(&state), costs_(&state.costs(context.timebase())), clients_(context) {}

  void receive(Self& context, const Send& send);
  void receive(Self& context, const Arrival& arrival);
  void receive(Self& context, const Taken& taken);
  void receive(Self& context, Wake /*event*/) { serve(context); }

  [[nodiscard]] Ticks busy_until() const { return cpu_; }

 private:
  struct Waiting {
    Ticks since;
    Send send;
    Ticks streaming;
  };

  void serve(Self& context);
  void begin_sending(Self& context, NicClocks& nic);
  void begin_receiving(Self& context, NicClocks& nic);

  LogGPState* state_;
  const LogGPCosts* costs_;
  Clients clients_;
  Ticks cpu_;
  Ticks wake_time_;
  Fifo<Waiting> outgoing_;
  Fifo<Waiting> incoming_;
};

}  // namespace tickwise::net
