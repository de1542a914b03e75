#include "tickwise/net/dctcp.hpp"

#include <algorithm>

namespace tickwise::net {
namespace {

constexpr double kGain = 1.0 / 16;  // the RFC's g

}  // namespace

void Dctcp::observe(const Acknowledgement& ack) {
  observed_ += ack.new_packets;
  observed_marked_ += ack.marked ? ack.new_packets : 0;
  if (ack.progress.acknowledged > observation_end_) {
    const double share = static_cast<double>(observed_marked_) / static_cast<double>(observed_);
    marked_share_ += kGain * (share - marked_share_);
    observation_end_ = ack.progress.sent;
    observed_ = observed_marked_ = 0;
  }
}

void Dctcp::on_acknowledgement(const Acknowledgement& ack) {
  observe(ack);
  const bool is_fresh = ack.progress.acknowledged > reduction_end_;
  if (!ack.marked) {
    NewReno::on_acknowledgement(ack);
  } else if (is_fresh && !ack.in_recovery) {
    window_before_reduction_ = used_window(ack.progress);
    reduction_end_ = ack.progress.sent;
    reduce_to(std::max(window() * (1 - (marked_share_ / 2)), 1.0));  // RFC 3168's floor
  }
}

void Dctcp::on_loss(const Progress& progress) {
  if (progress.acknowledged < reduction_end_) {
    // One reduction a window: this replaces the one for the marks.
    reduce_to_half_of(window_before_reduction_);
  } else {
    NewReno::on_loss(progress);
  }
  reduction_end_ = progress.sent;
}

void Dctcp::on_timeout(const Progress& progress, bool repeated) {
  NewReno::on_timeout(progress, repeated);
  reduction_end_ = progress.sent;
}

}  // namespace tickwise::net
