#include "net/tcp_sender.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"

namespace tickwise::net {
namespace {

constexpr std::uint32_t kDuplicatesForLoss = 3;
/// Well within what the 32 bits of a packet's number can tell apart.
constexpr double kLargestWindow = 0x1p30;

ConnectionInfo describe(const Fabric& fabric, std::span<const LinkId> route) {
  const std::uint64_t payload = fabric.payload();
  return {.initial_window = std::floor(bytes_in(fabric.options().initial_window, payload) /
                                       static_cast<double>(payload)),
          .payload = {payload},
          .line_rate = fabric.topology().link(route.front()).bandwidth,
          .idle_round_trip = fabric.round_trip(route)};
}

}  // namespace

TcpSender::TcpSender(const Channel& channel, const Fabric& fabric, const Timebase& timebase,
                     std::span<const LinkId> route, Ticks opened)
    : TcpSender(channel, fabric, timebase, describe(fabric, route), opened) {}

TcpSender::TcpSender(const Channel& channel, const Fabric& fabric, const Timebase& timebase,
                     const ConnectionInfo& info, Ticks opened)
    : opened_(opened),
      mtu_(static_cast<std::uint16_t>(fabric.options().mtu.count)),
      channel_(channel),
      control_(fabric.options().transport(info)),
      timebase_(timebase),
      timeout_(timebase, info.idle_round_trip, fabric.min_rto()) {
  if (control_ == nullptr) {
    refuse("the transport made no congestion control");
  }
  flags_ = control_->uses_ecn() ? Packet::kEcnCapable : 0;
  consult_control();
}

void TcpSender::enqueue(const Send& send, const Fabric& fabric, Rate cap) {
  if (std::exchange(cap_, cap) != cap) {
    consult_control();
  }
  end_ += fabric.packets_in(send.size);
  messages_.push(
      {end_, send.size, send.id, static_cast<std::uint16_t>(fabric.last_packet_of(send.size))});
  closing_ = send.closes_channel;
}

Packet TcpSender::next_packet(Ticks now) {
  const std::uint64_t number = std::exchange(must_repair_, false) ? acknowledged_ : next_++;
  retransmissions_ += number < sent_ ? 1 : 0;
  sent_ = std::max(sent_, next_);
  const Message& message =
      number < messages_.front().end
          ? messages_.front()
          : *std::ranges::upper_bound(messages_.items(), number, {}, &Message::end);
  const bool is_last = number + 1 == message.end;

  Packet packet{Segment::on(channel_), std::max(now, opened_)};
  packet.sequence = static_cast<std::uint32_t>(number);
  packet.message = message.id;
  packet.size = is_last ? message.last_packet_size : mtu_;
  packet.flags = flags_ | (is_last ? Packet::kEndsMessage : 0U);

  if (deadline_ == Ticks::never()) {
    restart_timer(now);
  }
  if (pacing_rate_.bits_per_second > 0) {
    paced_until_ = saturating_add(now, pacer_.time_for(packet.size, now == paced_until_));
  }
  return packet;
}

Progress TcpSender::progress(Ticks now) const {
  return {timebase_.duration(now), acknowledged_, sent_, next_ - acknowledged_};
}

void TcpSender::on_acknowledgement(const Packet& ack, Ticks now) {
  const std::int32_t ahead = ack.ahead_of(acknowledged_);
  if (ack.sent_at < opened_ || ahead < 0 || acknowledged_ == sent_) {
    return;
  }
  const auto packets = static_cast<std::uint64_t>(ahead);
  const Ticks round_trip = std::max(now, ack.sent_at) - ack.sent_at;
  Acknowledgement news{progress(now), packets, timebase_.duration(round_trip),
                       ack.has(Packet::kMarked), in_recovery_};
  news.progress.acknowledged += packets;
  control_->on_acknowledgement(news);
  if (packets > 0) {
    timeout_.sample(round_trip);  // the echoed time is right for a retransmission too
    on_new_data(packets, now);
  } else {
    on_duplicate(now);
  }
  consult_control();
}

void TcpSender::on_new_data(std::uint64_t packets, Ticks now) {
  acknowledged_ += packets;
  next_ = std::max(next_, acknowledged_);
  duplicates_ = 0;
  in_recovery_ = must_repair_ = in_recovery_ && acknowledged_ < recovery_end_;
  inflation_ = in_recovery_ ? inflation_ + 1 - static_cast<double>(packets) : 0;
  // Of partial acknowledgements only the first restarts the timer, so that when many packets are
  // lost a timeout takes over from repairing one a round trip.
  if (!in_recovery_ || !std::exchange(had_partial_acknowledgement_, true)) {
    restart_timer(now);
  }
}

void TcpSender::on_duplicate(Ticks now) {
  if (in_recovery_) {
    ++inflation_;
  } else if (acknowledged_ >= recovery_end_) {
    inflation_ = ++duplicates_;
    if (duplicates_ == kDuplicatesForLoss) {
      control_->on_loss(progress(now));
      in_recovery_ = must_repair_ = true;
      had_partial_acknowledgement_ = false;
      recovery_end_ = sent_;
    }
  }
}

void TcpSender::on_timeout(Ticks now, double stretch) {
  control_->on_timeout(progress(now), timeout_.is_backed_off());
  timeout_.back_off(stretch);
  next_ = acknowledged_;
  // One more, since packets that are now sent twice will bring duplicates for `sent_` itself.
  recovery_end_ = sent_ + 1;
  in_recovery_ = must_repair_ = false;
  duplicates_ = 0;
  inflation_ = 0;
  deadline_ = Ticks::never();  // until the retransmission leaves
  consult_control();
}

void TcpSender::restart_timer(Ticks now) {
  deadline_ = acknowledged_ == sent_ ? Ticks::never() : saturating_add(now, timeout_.value());
  if (deadline_ == Ticks::never() && acknowledged_ != sent_) {
    timebase_.overflow(timebase_.duration(now) + timebase_.duration(timeout_.value()));
  }
}

void TcpSender::consult_control() {
  allowance_ = std::min(control_->window() + inflation_, kLargestWindow);
  Rate rate = control_->pacing_rate();
  if (cap_ != kUncapped) [[unlikely]] {
    rate = rate.bits_per_second > 0 ? std::min(rate, cap_) : cap_;
  }
  if (std::exchange(pacing_rate_, rate) != rate && rate.bits_per_second > 0) {
    pacer_ = Serializer(timebase_.ticks_per_byte(rate));
  }
}

}  // namespace tickwise::net
