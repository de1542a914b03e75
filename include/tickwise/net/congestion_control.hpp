#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "tickwise/core/units.hpp"

namespace tickwise::net {

/// What is known of a connection when it opens.
struct ConnectionInfo {
  double initial_window = 10;  ///< packets
  Bytes payload;               ///< of a full packet
  Rate line_rate;              ///< of the sender's link
  Duration idle_round_trip;    ///< of a full packet and its acknowledgement
};

/// Where a connection stands. Packets are numbered from zero.
struct Progress {
  Duration now;
  std::uint64_t acknowledged = 0;  ///< every packet below this has arrived
  std::uint64_t sent = 0;          ///< no packet from this on has ever been sent
  std::uint64_t in_flight = 0;     ///< packets, just before the present event
};

struct Acknowledgement {
  Progress progress;
  std::uint64_t new_packets = 0;  ///< zero for a duplicate
  Duration round_trip;            ///< of the packet that caused it
  bool marked = false;            ///< that packet met congestion
  bool in_recovery = false;       ///< the sender was repairing a loss when it came
};

/// Decides how fast one connection sends. The sender detects and repairs losses itself.
class CongestionControl {
 public:
  CongestionControl() = default;
  CongestionControl(const CongestionControl&) = delete;
  CongestionControl& operator=(const CongestionControl&) = delete;
  virtual ~CongestionControl() = default;

  virtual void on_acknowledgement(const Acknowledgement& ack) = 0;
  /// Three duplicates have started fast recovery. It is called once for a window of data.
  virtual void on_loss(const Progress& progress) = 0;
  /// `repeated` says that nothing was acknowledged since the last timeout.
  virtual void on_timeout(const Progress& progress, bool repeated) = 0;

  /// The packets that may be in flight. One always may.
  [[nodiscard]] virtual double window() const = 0;
  /// Spaces the packets, headers included. Zero sends them at line rate.
  [[nodiscard]] virtual Rate pacing_rate() const { return {}; }
  /// Whether switches mark this connection's packets. It is asked once.
  [[nodiscard]] virtual bool uses_ecn() const { return false; }
};

/// Makes the controller of each new connection. Many threads call it at once.
using CongestionControlFactory =
    std::function<std::unique_ptr<CongestionControl>(const ConnectionInfo&)>;

template <class Control>
std::unique_ptr<CongestionControl> make_control(const ConnectionInfo& connection) {
  return std::make_unique<Control>(connection);
}

/// A built-in transport, such as "dctcp".
CongestionControlFactory transport_named(std::string_view name);

}  // namespace tickwise::net
