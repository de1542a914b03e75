// The two ends of a connection, driven by hand through the steps of the RFCs.

#include <gtest/gtest.h>

#include "net/reassembler.hpp"
#include "net/tcp_sender.hpp"
#include "tickwise/net/dctcp.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

using Numbers = std::vector<std::uint32_t>;

class Tcp : public testing::Test {
 protected:
  Tcp() { sender.enqueue({.channel = {}, .size = 10_MB}, fabric); }

  Numbers send() {
    Numbers sent;
    while (sender.has_packet()) {
      const Packet packet = sender.next_packet(now);
      sent.push_back(packet.sequence);
      packets[packet.sequence] = packet;
    }
    return sent;
  }

  /// These packets arrive and are acknowledged. Returns what the sender sends in answer.
  Numbers arrive(const Numbers& numbers) {
    Numbers sent;
    for (const std::uint32_t number : numbers) {
      receiver.receive(packets.at(number), 40, [](auto, auto) {});
      sender.on_acknowledgement(packets.at(number).acknowledgement(receiver.expected(), 40), now);
      std::ranges::copy(send(), std::back_inserter(sent));
    }
    return sent;
  }

  Fabric fabric{star({}), {.min_rto = 1_ms}, {}};
  TcpSender sender{{{0}, {1}}, fabric, Timebase(), std::vector<LinkId>{{0}, {3}}, {}};
  Reassembler receiver;
  std::map<std::uint32_t, Packet> packets;
  Ticks now;
};

TEST_F(Tcp, SlowStartDoublesEachRound) {
  Numbers round = send();
  for (const std::size_t expected : {10U, 20U, 40U, 80U}) {
    EXPECT_EQ(round.size(), expected);
    round = arrive(round);
  }
}

TEST_F(Tcp, ThreeDuplicatesRepairALossAndHalveTheWindow) {
  send();
  EXPECT_EQ(arrive({1, 2}), (Numbers{10, 11}));  // limited transmit
  EXPECT_EQ(arrive({3}), Numbers{0});
  // The window is 5 + 3, with 12 in flight, so the fifth further duplicate frees a packet.
  EXPECT_EQ(arrive({4, 5, 6, 7}), Numbers{});
  EXPECT_EQ(arrive({8, 9, 10, 11}), (Numbers{12, 13, 14, 15}));
  EXPECT_EQ(arrive({0}), Numbers{16});
  // Congestion avoidance adds a little under one packet a round.
  Numbers round{12, 13, 14, 15, 16};
  for (const std::size_t expected : {5U, 6U, 7U, 8U}) {
    round = arrive(round);
    EXPECT_EQ(round.size(), expected);
  }
  EXPECT_EQ(sender.retransmissions(), 1);
}

TEST_F(Tcp, EachPartialAcknowledgementRepairsTheNextLoss) {
  send();
  EXPECT_EQ(arrive({1, 3, 5, 6, 7, 8, 9, 10, 11}), (Numbers{10, 11, 0, 12, 13}));
  now = Ticks{100};
  EXPECT_EQ(arrive({0}), (Numbers{2, 14}));
  now = Ticks{200};
  EXPECT_EQ(arrive({2}), (Numbers{4, 15}));
  EXPECT_EQ(sender.deadline(), Ticks{1'000'100});  // only the first restarted the timer
}

TEST_F(Tcp, TimeoutsBackOffAndStartSlowlyAgain) {
  send();
  for (const std::int64_t milliseconds : {1, 3, 7, 15}) {
    now = sender.deadline();
    EXPECT_EQ(now, Ticks{milliseconds * 1'000'000});
    sender.on_timeout(now, 0);
    EXPECT_EQ(send(), Numbers{0});
  }
  Numbers round{0};
  for (const std::size_t expected : {2U, 4U, 5U, 6U}) {  // the threshold is half of 10
    round = arrive(round);
    EXPECT_EQ(round.size(), expected);
  }
  EXPECT_EQ(sender.deadline(), now + Ticks{1'000'000});
}

TEST_F(Tcp, DuplicatesCausedByATimeoutDoNotStartARecovery) {
  send();
  arrive({1, 2});
  sender.on_timeout(now, 0);
  send();
  EXPECT_EQ(arrive({3, 4, 5, 6, 7}), Numbers{});
}

TEST(RetransmissionTimeout, FollowsTheRfc) {
  RetransmissionTimeout timeout(Timebase(), 800_ns, 1_ns);
  EXPECT_EQ(timeout.value(), Ticks{800 + (4 * 400)});
  timeout.sample(Ticks{1600});
  EXPECT_EQ(timeout.value(), Ticks{900 + (4 * 500)});
  for (int i = 0; i < 100; ++i) {
    timeout.back_off(0);
  }
  EXPECT_EQ(timeout.value(), Timebase().round(60_s));
}

TEST(Packet, NumbersWrap) {
  EXPECT_EQ(Segment{.sequence = 2}.ahead_of(0x1'ffff'fffeU), 4);
  EXPECT_EQ(Segment{.sequence = 0xffff'ffffU}.ahead_of(0x2'0000'0001U), -2);
}

TEST(Dctcp, ReducesOnceAWindowByHalfTheMarkedShare) {
  Dctcp control({.initial_window = 100, .payload = {}, .line_rate = {}, .idle_round_trip = {}});
  const auto acknowledge = [&](std::uint64_t through, std::uint64_t packets, bool marked) {
    // One packet in flight is too few for the window to grow.
    const std::uint64_t in_flight = marked ? 100 : 1;
    control.on_acknowledgement({{{}, through, through + 100, in_flight}, packets, {}, marked});
  };
  acknowledge(1, 1, false);  // alpha: 1 -> 15/16
  acknowledge(2, 1, true);
  const double reduced = 100 * (1 - (15.0 / 32));
  EXPECT_DOUBLE_EQ(control.window(), reduced);
  acknowledge(26, 24, true);
  EXPECT_DOUBLE_EQ(control.window(), reduced);
  acknowledge(102, 76, false);  // 25 of 101 were marked
  acknowledge(103, 1, true);
  const double alpha = (15.0 / 16 * 15 / 16) + (25.0 / 101 / 16);
  EXPECT_DOUBLE_EQ(control.window(), reduced * (1 - (alpha / 2)));
  control.on_loss({{}, 110, 203, 90});
  EXPECT_DOUBLE_EQ(control.window(), reduced / 2);
}

}  // namespace
}  // namespace tickwise::net
