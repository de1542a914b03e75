#include "tickwise/net/newreno.hpp"

namespace tickwise::net {

void NewReno::on_acknowledgement(const Acknowledgement& ack) {
  // A window that is less than half used has not been tested, and does not grow (RFC 7661).
  if (ack.new_packets == 0 || ack.in_recovery ||
      2 * static_cast<double>(ack.progress.in_flight) < window_) {
    return;
  }
  window_ += window_ < slow_start_threshold_ ? 1 : 1 / window_;
}

void NewReno::on_loss(const Progress& progress) { reduce_to_half_of(used_window(progress)); }

void NewReno::on_timeout(const Progress& progress, bool repeated) {
  if (!repeated) {
    NewReno::on_loss(progress);
  }
  window_ = 1;
}

}  // namespace tickwise::net
