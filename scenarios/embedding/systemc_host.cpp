// Tickwise as a SystemC module. One thread sends 1,000 bytes, and another sends them back.

#include <cstdint>
#include <deque>
#include <iostream>
#include <systemc>
#include <vector>

#include "tickwise/net/driver.hpp"

namespace {

using sc_core::sc_time;
using tickwise::net::Driver;

/// Wakes whenever the network has something to do, and brings it up to SystemC's time.
class Network : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Network);

  Network(const sc_core::sc_module_name& name, const Driver::Options& options)
      : sc_module(name),
        driver_(options, [this](const Driver::Delivery& it) { deliver(it); }),
        inboxes_(driver_.host_count()) {
    SC_METHOD(catch_up);
    sensitive << due_;
  }

  void send(std::uint32_t source, std::uint32_t destination, std::uint64_t bytes) {
    driver_.send(now(), source, destination, bytes);
    due_.notify(sc_core::SC_ZERO_TIME);
  }

  /// Blocks the calling thread until a message arrives at `host`.
  Driver::Delivery receive(std::uint32_t host) {
    Inbox& inbox = inboxes_.at(host);
    while (inbox.messages.empty()) {
      sc_core::wait(inbox.arrival);
    }
    const Driver::Delivery message = inbox.messages.front();
    inbox.messages.pop_front();
    return message;
  }

 private:
  struct Inbox {
    std::deque<Driver::Delivery> messages;
    sc_core::sc_event arrival;
  };

  /// Both count picoseconds, which is SystemC's default resolution.
  static Driver::Time now() {
    return Driver::Time(static_cast<std::int64_t>(sc_core::sc_time_stamp().value()));
  }

  void catch_up() {
    driver_.advance(now());
    if (const auto next = driver_.peek()) {
      due_.notify(sc_time::from_value(static_cast<std::uint64_t>((*next - now()).count())));
    }
  }

  void deliver(const Driver::Delivery& message) {
    inboxes_[message.destination].messages.push_back(message);
    inboxes_[message.destination].arrival.notify(sc_core::SC_ZERO_TIME);
  }

  Driver driver_;
  std::vector<Inbox> inboxes_;  // by host
  sc_core::sc_event due_;
};

class PingPong : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(PingPong);

  explicit PingPong(const sc_core::sc_module_name& name)
      : sc_module(name), network_("network", {}) {
    SC_THREAD(ping);
    SC_THREAD(pong);
  }

 private:
  void ping() {
    for (int round = 1; round <= 3; ++round) {
      const sc_time start = sc_core::sc_time_stamp();  // NOLINT(performance-*): the clock moves
      network_.send(0, 1, 960);                        // and 40 bytes of header
      network_.receive(0);
      std::cout << "round trip " << round << ": " << sc_core::sc_time_stamp() - start << '\n';
      wait(10, sc_core::SC_US);
    }
  }

  void pong() {
    for (;;) {
      const Driver::Delivery message = network_.receive(1);
      wait(500, sc_core::SC_NS);
      network_.send(1, message.source, message.bytes);
    }
  }

  Network network_;
};

}  // namespace

int sc_main(int /*argc*/, char* /*argv*/[]) {  // NOLINT(*-c-arrays): SystemC declares it so
  PingPong top("top");
  sc_core::sc_start();
  return 0;
}
