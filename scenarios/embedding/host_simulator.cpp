// A storage simulator with its own clock and event list, which uses Tickwise as its network.
// Clients read blocks from one server, each with one read outstanding.

#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <vector>

#include "tickwise/net/driver.hpp"

namespace {

using namespace std::chrono_literals;
using tickwise::net::Driver;
using Time = Driver::Time;

constexpr std::uint32_t kServer = 0;
constexpr std::uint64_t kRequestBytes = 100;
constexpr std::uint64_t kBlockBytes = 65'536;
constexpr Time kDiskTime = 20us;
constexpr int kReads = 100;

class StorageSimulator {
 public:
  explicit StorageSimulator(std::uint32_t clients)
      : network_(network_options(), [this](const Driver::Delivery& it) { on_delivery(it); }),
        readers_(clients + 1) {
    for (std::uint32_t client = 1; client <= clients; ++client) {
      read(client);
    }
  }

  /// Returns the mean time of a read.
  Time run() {
    while (!events_.empty() || network_.peek()) {
      // The network may run ahead to our next event. A delivery can add an earlier one, so it
      // stops there and hands the clock back.
      now_ = network_.advance(events_.empty() ? Time::max() : events_.begin()->first);
      while (!events_.empty() && events_.begin()->first == now_) {
        events_.extract(events_.begin()).mapped()();
      }
    }
    return total_ / finished_;
  }

 private:
  struct Reader {
    Time started{};
    int reads = 0;
  };

  static Driver::Options network_options() {
    Driver::Options options;
    options.topology = Driver::FatTree{4};
    options.bandwidth = "25Gbps";
    options.transport = "dctcp";
    return options;
  }

  void read(std::uint32_t client) {
    readers_[client].started = now_;
    network_.send(now_, client, kServer, kRequestBytes);
  }

  void on_delivery(const Driver::Delivery& message) {
    now_ = message.arrived;
    if (message.destination == kServer) {
      events_.emplace(now_ + kDiskTime, [this, client = message.source] {
        network_.send(now_, kServer, client, kBlockBytes);
      });
      return;
    }
    Reader& reader = readers_[message.destination];
    total_ += now_ - reader.started;
    ++finished_;
    if (++reader.reads < kReads) {
      read(message.destination);
    }
  }

  Time now_{};
  std::multimap<Time, std::function<void()>> events_;
  Driver network_;
  std::vector<Reader> readers_;  // by host
  Time total_{};
  int finished_ = 0;
};

}  // namespace

int main() {
  std::cout << "clients  mean read (us)\n";
  for (const std::uint32_t clients : {1U, 4U, 15U}) {
    const std::chrono::duration<double, std::micro> mean = StorageSimulator(clients).run();
    std::cout << clients << "\t " << mean.count() << '\n';
  }
}
