#include "tickwise/net/simulate.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

/// A user's own transport: no window to speak of, and an even pace.
class Paced final : public CongestionControl {
 public:
  explicit Paced(Rate rate) : rate_(rate) {}
  void on_acknowledgement(const Acknowledgement& /*ack*/) override {}
  void on_loss(const Progress& /*progress*/) override {}
  void on_timeout(const Progress& /*progress*/, bool /*repeated*/) override {}
  [[nodiscard]] double window() const override { return 1e9; }
  [[nodiscard]] Rate pacing_rate() const override { return rate_; }

 private:
  Rate rate_;
};

CongestionControlFactory paced_at(Rate rate) {
  return [rate](const ConnectionInfo&) { return std::make_unique<Paced>(rate); };
}

TEST(Simulate, AUsersTransportSetsThePace) {
  const PacketModel model({.transport = paced_at(7_Gbps), .mtu = 1000_B, .header = 0_B});
  const Result result = simulate(star({}), {{{0}, {1}, 100_MB}}, model);
  EXPECT_NEAR(result.flows[0].finish, (99'999 * 8000 / 7e9) + 2.16e-6, 1e-12);
}

TEST(Simulate, RoundingDoesNotBuildUpOverAMillionPackets) {
  const PacketModel model({.transport = paced_at({}), .mtu = 64_B, .header = 0_B});
  const std::vector<Cable> cable{{{0}, {1}, {400_Gbps, 0_s}}};
  for (const Duration tick : {1_ps, 1_ns}) {  // a packet takes 1.28 ns
    const Result result = simulate(from_edges(2, {"a", "b"}, cable), {{{0}, {1}, 64_MB}}, model,
                                   {.simulation = {.tick = tick}});
    EXPECT_EQ(result.flows[0].finish, 1.28e-3);
  }
}

TEST(Simulate, ALoneFlowTakesTheIdleTimeOverAnyChainOfLinks) {
  RandomStream stream({}, "chains");
  const PacketModel model({.transport = paced_at({}), .buffer = 100_MB, .min_rto = 1_s});
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Cable> cables;
    for (const auto& [a, b] : {std::pair{0U, 2U}, {2U, 3U}, {3U, 4U}, {4U, 1U}}) {
      const Rate rate = std::array{1_Gbps, 10_Gbps, 25_Gbps, 400_Gbps}.at(stream.below(4));
      cables.push_back({{a}, {b}, {rate, stream.below(3) * 1_us}});
    }
    const Bytes size{stream.below(2) == 0 ? stream.below(5000) : 1460 * stream.below(40)};
    const Result result =
        simulate(from_edges(2, {"a", "b", "s", "t", "u"}, cables), {{{0}, {1}, size}}, model);
    ASSERT_EQ(result.flows[0].slowdown, 1) << trial;
  }
}

TEST(Simulate, APortIsAnMD1Queue) {
  // Single packets from many hosts merge into a nearly Poisson stream at one port.
  constexpr std::uint32_t kPairs = 200;
  constexpr double kLoad = 0.7;
  constexpr double kService = 1500 * 8 / 1e9;
  RandomStream stream({}, "arrivals");
  std::vector<Flow> flows;
  for (Duration time; flows.size() < 200'000;
       time.seconds += stream.exponential() * kService / kLoad) {
    flows.push_back({{stream.below(kPairs)}, {kPairs}, 1460_B, time});
  }
  const Topology topology =
      dumbbell({.pairs = kPairs, .link = {4000_Gbps}, .bottleneck = LinkSpec{1_Gbps}});
  const Result result = simulate(topology, flows, PacketModel({.min_rto = 1_s}));
  const LinkReport& port = result.network.links[(2 * kPairs) + kPairs];
  // Pollaczek-Khinchine gives the mean work. Its estimate here has a standard error of about 1%.
  const double work = kLoad / (2 * (1 - kLoad));
  EXPECT_NEAR(port.mean_queue / 1500, work, 0.04 * work);
  EXPECT_NEAR(port.utilization, kLoad, 4 * kLoad / std::sqrt(200'000));
}

TEST(Simulate, PausingAndThreadsChangeNoBit) {
  const Topology topology = fat_tree({.k = 4, .link = {10_Gbps}});
  const std::vector<Flow> flows = all_to_all_flows(topology, 150_kB);
  const PacketModel model({.transport = transport_named("dctcp"), .buffer = Packets{12}});
  const Result expected = simulate(topology, flows, model, {.simulation = {.threads = 1}});
  EXPECT_GT(expected.network.counters.at("drops"), 100);
  for (const int threads : {2, 3, 8}) {
    net::Run run(topology, flows, model, {.simulation = {.threads = threads}});
    run.advance(300_us);
    while (run.advance(Duration::infinite(), [](auto) { return false; }) == StopReason::paused) {
    }
    const Result result = run.result();
    EXPECT_EQ(result.threads, threads);
    EXPECT_EQ(result.network.counters, expected.network.counters);
    EXPECT_TRUE(std::ranges::equal(result.flows, expected.flows, {}, &FlowReport::finish,
                                   &FlowReport::finish));
  }
}

}  // namespace
}  // namespace tickwise::net
