#pragma once

#include <algorithm>
#include <limits>

#include "tickwise/net/congestion_control.hpp"

namespace tickwise::net {

/// Slow start and congestion avoidance (RFC 5681), counted in packets.
class NewReno : public CongestionControl {
 public:
  explicit NewReno(const ConnectionInfo& connection) : window_(connection.initial_window) {}

  void on_acknowledgement(const Acknowledgement& ack) override;
  void on_loss(const Progress& progress) override;
  void on_timeout(const Progress& progress, bool repeated) override;
  [[nodiscard]] double window() const override { return window_; }

 protected:
  /// The part of the window that is in use.
  [[nodiscard]] double used_window(const Progress& progress) const {
    return std::min(static_cast<double>(progress.in_flight), window_);
  }
  /// Ends slow start, with this window.
  void reduce_to(double packets) { window_ = slow_start_threshold_ = packets; }
  /// The response to a loss, which leaves two packets at least.
  void reduce_to_half_of(double packets) { reduce_to(std::max(packets / 2, 2.0)); }

 private:
  double window_;
  double slow_start_threshold_ = std::numeric_limits<double>::infinity();
};

}  // namespace tickwise::net
