#include "tickwise/net/driver.hpp"

#include "throws.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/simulate.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

using namespace std::chrono_literals;
using Time = Driver::Time;

struct Host {
  std::vector<Driver::Delivery> heard;
  Driver driver;

  explicit Host(const Driver::Options& options = {})
      : driver(options, [this](const Driver::Delivery& it) { heard.push_back(it); }) {}
};

TEST(Driver, StopsAtADelivery) {
  Host host;
  EXPECT_FALSE(host.driver.peek());
  host.driver.send(5us, 0, 1, 960, 77);
  EXPECT_EQ(host.driver.peek(), Time(5us));
  EXPECT_EQ(host.driver.advance(6us), 6us);
  EXPECT_TRUE(host.heard.empty());
  EXPECT_EQ(host.driver.advance(1s), 7160ns);
  EXPECT_EQ(host.heard.at(0).id, 77);
  EXPECT_EQ(host.heard.at(0).sent, 5us);
  EXPECT_EQ(host.heard.at(0).arrived, 7160ns);
  EXPECT_EQ(host.driver.advance(1s), 1s);
  EXPECT_TRUE(throws([&] { host.driver.send(1us, 0, 1, 1); }, "the time is already 1s"));
  EXPECT_TRUE(throws([&] { host.driver.advance(1us); }, "the time is already 1s"));
}

TEST(Driver, PeekingAndLeapingBothAgreeWithATableOfFlows) {
  const Topology topology = fat_tree({});
  std::vector<Flow> flows;
  for (std::uint32_t source = 1; source < 4; ++source) {  // routes with no choice in them
    flows.push_back({{source * 2}, {(source * 2) + 1}, Bytes{source * 100'000ULL}, source * 1_us});
  }
  const Result expected = simulate(topology, flows, PacketModel());
  for (const bool peeks : {true, false}) {
    Host host({.topology = Driver::FatTree{4}});
    for (std::uint32_t row = 0; row < flows.size(); ++row) {
      host.driver.send((row + 1) * 1us, flows[row].source.index, flows[row].destination.index,
                       flows[row].size.count, row);
    }
    while (const auto next = host.driver.peek()) {
      host.driver.advance(peeks ? *next : Time::max());
    }
    ASSERT_EQ(host.heard.size(), flows.size());
    for (const Driver::Delivery& message : host.heard) {
      EXPECT_DOUBLE_EQ(std::chrono::duration<double>(message.arrived).count(),
                       expected.flows[message.id].finish);
    }
  }
}

TEST(Driver, ACallbackMaySendAndThrow) {
  int deliveries = 0;
  Driver driver(star({}), PacketModel(), [&](const Driver::Delivery& message) {
    if (++deliveries == 1) {
      driver.send(message.arrived, 1, 0, 0);
      throw std::domain_error("the host's own");
    }
  });
  driver.send(0s, 0, 1, 0);
  driver.send(0s, 1, 0, 0);
  EXPECT_THROW(driver.advance(), std::domain_error);
  EXPECT_EQ(driver.peek(), driver.now());  // the other delivery is still to come
  while (driver.peek()) {
    driver.advance();
  }
  EXPECT_EQ(deliveries, 3);
}

TEST(Driver, RefusesBadInputAndGoesOn) {
  EXPECT_TRUE(throws([] { Host({.bandwidth = "1us"}); }, "bandwidth"));
  EXPECT_TRUE(throws([] { Host({.buffer = "100"}); }, "buffer needs a unit"));
  Host host({.topology = Driver::LeafSpine{}, .mtu = "9kB", .header = "0"});
  EXPECT_TRUE(throws([&] { host.driver.send(0s, 0, 4, 1); }, "from 0 to 3, got 4"));
  host.driver.send(0s, 0, 1, 9'000);
  EXPECT_EQ(host.driver.advance(), 3440ns);
}

}  // namespace
}  // namespace tickwise::net
