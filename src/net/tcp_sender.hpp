#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "net/fabric.hpp"
#include "net/packet.hpp"
#include "net/retransmission_timeout.hpp"
#include "net/serializer.hpp"
#include "tickwise/core/fifo.hpp"

namespace tickwise::net {

/// The sending end of a connection: which packet goes next, and when. It repairs losses by limited
/// transmit (RFC 3042), NewReno fast recovery (RFC 6582) and timeouts. It sends nothing itself.
class TcpSender {
 public:
  struct Message {
    std::uint64_t end = 0;  ///< the number after that of its last packet
    Bytes size;
    std::uint32_t id = 0;
    std::uint16_t last_packet_size = 0;
  };

  /// No packet is stamped before `opened`, and none of the channel's earlier connections after.
  TcpSender(const Channel& channel, const Fabric& fabric, const Timebase& timebase,
            std::span<const LinkId> route, Ticks opened);

  /// The connection keeps to the cap of its newest message.
  void enqueue(const Send& send, const Fabric& fabric, Rate cap = kUncapped);

  /// Whether the window allows a packet. Pacing may still hold it until `paced_until`.
  [[nodiscard]] bool has_packet() const {
    const auto in_flight = static_cast<double>(next_ - acknowledged_);
    return must_repair_ || (next_ < end_ && (in_flight + 1 <= allowance_ || in_flight == 0));
  }
  [[nodiscard]] Ticks paced_until() const { return paced_until_; }
  /// Requires `has_packet()`.
  Packet next_packet(Ticks now);

  void on_acknowledgement(const Packet& ack, Ticks now);
  /// `stretch` is as for `RetransmissionTimeout::back_off`.
  void on_timeout(Ticks now, double stretch);
  /// When to call `on_timeout`; `never` if nothing is in flight.
  [[nodiscard]] Ticks deadline() const { return deadline_; }

  /// Removes the oldest message, if all of it has been acknowledged.
  std::optional<Message> take_acknowledged() {
    const bool done = !messages_.empty() && messages_.front().end <= acknowledged_;
    return done ? std::optional(messages_.pop()) : std::nullopt;
  }

  [[nodiscard]] const Channel& channel() const { return channel_; }
  [[nodiscard]] bool is_finished() const { return closing_ && acknowledged_ == end_; }
  [[nodiscard]] std::uint64_t retransmissions() const { return retransmissions_; }

 private:
  TcpSender(const Channel& channel, const Fabric& fabric, const Timebase& timebase,
            const ConnectionInfo& info, Ticks opened);

  [[nodiscard]] Progress progress(Ticks now) const;
  void on_new_data(std::uint64_t packets, Ticks now);
  void on_duplicate(Ticks now);
  void restart_timer(Ticks now);
  void consult_control();

  // Packet numbers: acknowledged_ <= next_ <= sent_ <= end_. A timeout moves next_ back.
  std::uint64_t acknowledged_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t sent_ = 0;
  std::uint64_t end_ = 0;

  double allowance_ = 0;  ///< the window, plus the packets known to have left the network
  Rate pacing_rate_;
  Rate cap_ = kUncapped;
  Ticks paced_until_;
  Ticks deadline_ = Ticks::never();
  Ticks opened_;

  std::uint32_t duplicates_ = 0;
  bool in_recovery_ = false;
  bool must_repair_ = false;  ///< the first unacknowledged packet goes again, whatever the window
  bool had_partial_acknowledgement_ = false;
  bool closing_ = false;
  std::uint8_t flags_ = 0;
  std::uint16_t mtu_;
  Channel channel_;
  /// Recovery ends, and another may start, when this much is acknowledged: the RFC's "recover".
  std::uint64_t recovery_end_ = 0;
  double inflation_ = 0;

  std::unique_ptr<CongestionControl> control_;
  Timebase timebase_;
  RetransmissionTimeout timeout_;
  Fifo<Message> messages_;
  Serializer pacer_{1};
  std::uint64_t retransmissions_ = 0;
};

}  // namespace tickwise::net
