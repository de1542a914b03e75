// The message interface, as an upper layer sees it.

#include "throws.hpp"
#include "tickwise/kernel/simulation.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/flow_model.hpp"
#include "tickwise/net/loggp_model.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

struct Heard {
  Notice notice;
  Ticks time;
};

/// Passes on the sends injected into it, and records the notices.
struct Client {
  using Inbox = Messages<Send, Notice>;
  Link<Send> network;
  std::vector<Heard> heard;

  explicit Client(const EntityContext& context) : network(context.link<Send>()) {}
  void receive(EntityContext& context, const Send& send) const { context.send(network, send); }
  void receive(EntityContext& context, const Notice& notice) {
    heard.push_back({notice, context.now()});
  }
};

struct Bench {
  Simulation simulation{{.threads = 2}};
  std::unique_ptr<Network> network;
  std::vector<Group<Client>> clients;

  explicit Bench(const Topology& topology, const PacketOptions& options = {})
      : Bench(PacketModel(options), topology) {}

  Bench(const NetworkModel& model, const Topology& topology)
      : network(model.attach(simulation, topology, "net")) {
    for (const char* name : {"first", "second"}) {
      clients.push_back(simulation.add<Client>(name, topology.host_count()));
      network->add_client([&](HostId host) { return clients.back()[host.index]; });
    }
  }

  void send(const Send& message, Duration time = {}) {
    simulation.inject(
        clients[static_cast<std::size_t>(message.channel.client)][message.channel.source.index],
        message, simulation.timebase().round(time));
  }

  std::vector<Heard> heard(std::uint32_t host, Notice::Kind kind, std::size_t client = 0) {
    simulation.run();
    std::vector<Heard> found = simulation.entity(clients[client][host]).heard;
    std::erase_if(found, [&](const Heard& it) { return it.notice.kind != kind; });
    return found;
  }
};

using enum Notice::Kind;
constexpr Channel kForward{{0}, {1}};

TEST(Network, TellsOfDeliveryAndThenOfAFreeBuffer) {
  Bench bench(star({}));
  bench.send({kForward, 960_B, 7});
  const Heard arrival = bench.heard(1, delivered).at(0);
  EXPECT_EQ(arrival.time, Ticks{2'160'000});
  EXPECT_EQ(arrival.notice.id, 7);
  EXPECT_EQ(arrival.notice.size, 960_B);
  EXPECT_EQ(arrival.notice.source, HostId{0});
  EXPECT_EQ(bench.heard(0, released).at(0).time, arrival.time + Ticks{2'006'400});
}

TEST(Network, AChannelKeepsOrderThroughDrops) {
  Bench bench(dumbbell({.bottleneck = LinkSpec{10_Gbps}}), {.buffer = Packets{3}});
  RandomStream stream({}, "sizes");
  std::vector<Bytes> sizes;
  for (std::uint32_t id = 0; id < 300; ++id) {
    sizes.push_back(std::array{0_B, 1_B, 1460_B, 1461_B, 100_kB}.at(stream.below(5)));
    bench.send({kForward, sizes.back(), id}, id * 10_us);
  }
  for (const auto& heard : {bench.heard(1, delivered), bench.heard(0, released)}) {
    ASSERT_EQ(heard.size(), sizes.size());
    for (std::uint32_t id = 0; id < heard.size(); ++id) {
      ASSERT_EQ(heard[id].notice.id, id);
      ASSERT_EQ(heard[id].notice.size, sizes[id]);
    }
  }
  EXPECT_GT(bench.network->report().counters["drops"], 50);
}

/// Sends messages of all sizes on one channel while a link comes and goes.
void expect_order(const NetworkModel& model, bool has_links) {
  Bench bench(model, leaf_spine({.spines = 3, .uplink = LinkSpec{10_Gbps}}));
  RandomStream stream({}, "sizes");
  std::vector<Bytes> sizes;
  for (std::uint32_t id = 0; id < 200; ++id) {
    sizes.push_back(std::array{0_B, 1_B, 1460_B, 1461_B, 100_kB}.at(stream.below(5)));
    bench.send({{{0}, {2}}, sizes.back(), id}, id * 5_us);
    bench.send({{{1}, {3}, id}, 3_kB, id, true}, id * 5_us);
  }
  const auto links = static_cast<std::uint32_t>(bench.network->topology().links().size());
  for (std::uint32_t link = 0; has_links && link < links; ++link) {
    bench.network->set_bandwidth({link}, {});
    bench.simulation.run((link + 1) * 40_us);
    bench.network->set_bandwidth({link}, bench.network->topology().link({link}).bandwidth);
  }
  const std::vector<Heard> heard = bench.heard(2, delivered);
  ASSERT_EQ(heard.size(), sizes.size());
  for (std::uint32_t id = 0; id < heard.size(); ++id) {
    ASSERT_EQ(heard[id].notice.id, id);
    ASSERT_EQ(heard[id].notice.size, sizes[id]);
  }
  EXPECT_EQ(bench.heard(0, released).size(), sizes.size());
  EXPECT_EQ(bench.heard(3, delivered).size(), sizes.size());
}

TEST(Network, EveryModelKeepsAChannelInOrderThroughFailures) {
  expect_order(FlowModel(), true);
  expect_order(LogGPModel(), false);
  for (const Routing routing : {Routing::ecmp, Routing::deterministic, Routing::spray}) {
    expect_order(PacketModel({.routing = routing}), true);
    expect_order(PacketModel({.lossless = true, .routing = routing, .buffer = Packets{4}}), true);
  }
}

TEST(Network, ALosslessChannelCanBeReopenedWhileItsPacketsAreSprayed) {
  Bench bench(leaf_spine({.spines = 4, .uplink = LinkSpec{1_Gbps}}),
              {.lossless = true, .routing = Routing::spray});
  for (std::uint32_t id = 0; id < 100; ++id) {
    bench.send({{{0}, {2}}, 5_kB, id, true}, id * 1_us);
  }
  const std::vector<Heard> heard = bench.heard(2, delivered);
  EXPECT_EQ(std::ranges::count(heard, 5_kB, [](const Heard& it) { return it.notice.size; }), 100);
}

TEST(Network, AConnectionPersistsUntilItsChannelIsClosed) {
  Bench bench(star({}));
  for (std::uint32_t i = 0; i < 3; ++i) {
    bench.send({kForward, 200_kB, i, i == 1}, i * 1_ms);
  }
  const std::vector<Heard> heard = bench.heard(1, delivered);
  const Ticks ideal = bench.network->idle_time(kForward, 200_kB);
  EXPECT_GT(heard.at(0).time, ideal);                                 // slow start
  EXPECT_EQ(heard.at(1).time, ideal + Ticks{1'000'000'000});          // an open window
  EXPECT_EQ(heard.at(2).time, heard[0].time + Ticks{2'000'000'000});  // slow start again
}

TEST(Network, AChannelCanBeClosedAndReopenedWhileDuplicatesTravel) {
  // Timeouts far shorter than the queue that builds up send many packets twice.
  Bench bench(dumbbell({.pairs = 2, .bottleneck = LinkSpec{1_Gbps}}), {.min_rto = 1_ns});
  for (std::uint32_t id = 0; id < 200; ++id) {
    bench.send({{{0}, {2}}, 3_kB, id, true}, id * 97_us);
    bench.send({{{1}, {3}}, id % 10 == 0 ? 60_kB : 0_B, id, true}, id * 97_us);
  }
  const std::vector<Heard> heard = bench.heard(2, delivered);
  ASSERT_EQ(heard.size(), 200);
  for (std::uint32_t id = 0; id < heard.size(); ++id) {
    EXPECT_EQ(heard[id].notice.id, id);
    EXPECT_EQ(heard[id].notice.size, 3_kB);
  }
  EXPECT_GT(bench.network->report().counters["retransmissions"], 20);
}

TEST(Network, ClientsHearOnlyTheirOwnMessages) {
  Bench bench(star({}));
  bench.send({kForward, 1_MB, 1});
  bench.send({{{0}, {1}, 0, ClientId{1}}, 1_B, 2});
  ASSERT_EQ(bench.heard(1, delivered, 0).size(), 1);
  ASSERT_EQ(bench.heard(1, delivered, 1).size(), 1);
  EXPECT_LT(bench.heard(1, delivered, 1)[0].time, bench.heard(1, delivered, 0)[0].time);
}

TEST(Network, ToSelfIsInstantAndWithoutARouteFails) {
  Bench bench(from_edges(2, {"a", "b", "s", "t"}, std::vector<Cable>{{{0}, {2}}, {{1}, {3}}}));
  bench.send({{{0}, {0}}, 1_MB, 1});
  bench.send({kForward, 1_MB, 2});
  EXPECT_EQ(bench.heard(0, delivered).at(0).time, Ticks{});
  EXPECT_EQ(bench.heard(0, released).size(), 1);
  EXPECT_EQ(bench.heard(0, failed).at(0).notice.id, 2);
  bench.send({{{0}, {9}}, 1_B});
  EXPECT_TRUE(throws([&] { bench.simulation.run(); }, "the destination host must be from 0 to 1"));
}

}  // namespace
}  // namespace tickwise::net
