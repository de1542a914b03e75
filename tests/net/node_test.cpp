#include "tickwise/net/node.hpp"

#include <algorithm>

#include "throws.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

struct Scripted : Node<> {
  using Script = std::function<Task<>(Scripted&)>;
  Script script;
  std::vector<Delivery> received;

  Scripted(Context<Scripted>& context, Script its_script)
      : Node(context), script(std::move(its_script)) {
    start(script(*this), "script");
  }
};

struct Cluster {
  Simulation simulation;
  Attachment network;
  Group<Scripted> nodes;

  Cluster(const Topology& topology, const Scripted::Script& script, int threads = 2,
          AttachOptions options = {})
      : simulation({.threads = threads}),
        network(attach(simulation, topology, PacketModel(), std::move(options))),
        nodes(network.add<Scripted>(
            "node", [=](Context<Scripted>& context) { return Scripted(context, script); })) {}

  const std::vector<Delivery>& received(std::uint32_t host) {
    simulation.run_to_completion();
    return simulation.entity(nodes[host]).received;
  }
};

Task<> one_packet(Scripted& node) {
  if (node.host().index == 0) {
    co_await node.timeout(1_ms);
    co_await node.send({1}, 960_B, Parcel(3, std::byte{9}), {.tag = 4});
    EXPECT_GT(node.now(), 1.004_ms);  // the acknowledgement frees the buffer
  } else if (node.host().index == 1) {
    node.received.push_back(co_await node.receive());
  }
}

TEST(Node, AMessageTakesItsIdleTimeAndKeepsItsPayload) {
  Cluster cluster(star({}), one_packet);
  const Delivery& message = cluster.received(1).at(0);
  EXPECT_EQ(message.sent, 1_ms);
  EXPECT_DOUBLE_EQ(message.arrived.seconds, 1e-3 + 2.16e-6);  // twice 80 ns and 1 us
  EXPECT_EQ(message.payload, Parcel(3, std::byte{9}));
  EXPECT_EQ(message.size, 960_B);
  EXPECT_EQ(message.tag, 4);
}

TEST(Node, BackgroundTrafficDelaysIt) {
  Cluster cluster(star({4}), one_packet, 2, {.background = {{{2}, {1}, 20_MB}, {{3}, {1}, 20_MB}}});
  EXPECT_GT(cluster.received(1).at(0).arrived.seconds, 1e-3 + 2.2e-6);
  EXPECT_EQ(cluster.network.result().network.counters.at("unfinished"), 0);
}

TEST(Node, KeepsOrderAndFiltersByTag) {
  const auto script = [](Scripted& node) -> Task<> {
    EXPECT_EQ(co_await node.any_of(node.receive(), node.timeout(1_us)), 1);  // and is cancelled
    for (std::uint32_t i = 0; i < 3 && node.host().index == 0; ++i) {
      node.send({1}, i == 0 ? 1_MB : Bytes{i}, {.tag = i / 2});
    }
    if (node.host().index == 1) {
      node.received.push_back(co_await node.receive(1));
      node.received.push_back(co_await node.receive(0));
      node.received.push_back(co_await node.receive());
      node.send({1}, 3_B);
      node.received.push_back(co_await node.receive());
    }
  };
  for (const Duration latency : {1_us, 0_s}) {
    Cluster cluster(star({.link = {.latency = latency}}), script);
    std::vector<Bytes> sizes;
    std::ranges::transform(cluster.received(1), std::back_inserter(sizes), &Delivery::size);
    EXPECT_EQ(sizes, (std::vector{2_B, 1_MB, 1_B, 3_B}));
  }
}

TEST(Node, GivesOneAnswerOnAnyNumberOfThreads) {
  const auto arrivals = [](int threads) {
    Cluster cluster(
        fat_tree({}),
        [](Scripted& node) -> Task<> {
          for (std::uint32_t round = 1; round < 16; ++round) {
            Parcel payload(1, static_cast<std::byte>(node.host().index));
            node.send({(node.host().index + round) % 16}, 20_kB, std::move(payload), {round});
            node.received.push_back(co_await node.receive(round));
          }
        },
        threads);
    std::vector<Duration> times;
    for (std::uint32_t host = 0; host < 16; ++host) {
      for (const Delivery& message : cluster.received(host)) {
        EXPECT_EQ(message.payload.at(0), static_cast<std::byte>(message.source.index));
        times.push_back(message.arrived);
      }
    }
    EXPECT_EQ(cluster.simulation.threads_used(), threads);
    return times;
  };
  EXPECT_EQ(arrivals(1).size(), 16 * 15);
  EXPECT_EQ(arrivals(1), arrivals(2));
  EXPECT_EQ(arrivals(1), arrivals(4));
}

TEST(Node, ReportsDeadlocksAndBadDestinations) {
  Cluster stuck(star({}), [](Scripted& node) -> Task<> { co_await node.receive(7); });
  EXPECT_TRUE(throws<DeadlockError>([&] { stuck.received(0); },
                                    "node[1] waits for a message with tag 7 (in script 1)"));
  const auto send_to_two = [](Scripted& node) -> Task<> { co_await node.send({2}, 1_B); };
  Cluster small(star({}), send_to_two);
  EXPECT_TRUE(throws([&] { small.received(0); }, "the destination must be from 0 to 1, got 2"));
  Cluster split(
      from_edges(4, {"a", "b", "c", "d"}, std::vector<Cable>{{{0}, {1}, {}}, {{2}, {3}, {}}}),
      send_to_two);
  EXPECT_TRUE(throws([&] { split.received(0); }, "no route from host 0 to host 2"));
}

TEST(Matcher, AgreesWithSearchingPlainLists) {
  struct Entry {
    HostId host;
    std::optional<Tag> tag;
    Matcher::Number number;
  };
  Matcher matcher;
  std::vector<Entry> messages;
  std::vector<Entry> receives;
  RandomStream stream({}, "matcher");
  for (Matcher::Number number = 0; number < 5'000; ++number) {
    const bool is_message = stream.below(2) == 0;
    const Tag tag = stream.below(4);
    const Entry entry{
        {stream.below(3)}, is_message || tag > 0 ? std::optional(tag) : std::nullopt, number};
    std::vector<Entry>& others = is_message ? receives : messages;
    const auto match = std::ranges::find_if(others, [&](const Entry& other) {
      return other.host == entry.host && (!other.tag || !entry.tag || other.tag == entry.tag);
    });
    const auto found = is_message ? matcher.arrive(entry.host, tag, number)
                                  : matcher.post(entry.host, entry.tag, number);
    ASSERT_EQ(found, match == others.end() ? std::nullopt : std::optional(match->number));
    if (found) {
      others.erase(match);
    } else if (!is_message && stream.below(4) == 0) {
      matcher.cancel(entry.host, entry.tag, number);
    } else {
      (is_message ? messages : receives).push_back(entry);
    }
  }
}

}  // namespace
}  // namespace tickwise::net
