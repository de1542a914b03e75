#pragma once

// Lets another simulator use Tickwise as its network. This header needs only C++17.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "tickwise/core/error.hpp"

namespace tickwise::net {

class NetworkModel;
class Topology;

/// A network that follows its host's clock. All calls and callbacks are on the host's thread.
class Driver {
 public:
  /// It reaches 106 days.
  using Time = std::chrono::duration<std::int64_t, std::pico>;

  struct Star {
    int hosts = 2;
  };
  struct Dumbbell {
    int pairs = 1;
  };
  struct LeafSpine {
    int leaves = 2;
    int spines = 2;
    int hosts_per_leaf = 2;
  };
  struct FatTree {
    int k = 4;
  };

  /// A packet network. Quantities are text with a unit, and empty text means the model's default.
  struct Options {
    std::variant<Star, Dumbbell, LeafSpine, FatTree> topology = Star{2};
    std::string bandwidth = "100Gbps";
    std::string latency = "1us";
    std::string transport = "newreno";
    std::string mtu{};
    std::string header{};
    std::string buffer{};
    std::uint64_t seed = 0;
  };

  struct Delivery {
    std::uint64_t id = 0;
    std::uint32_t source = 0;
    std::uint32_t destination = 0;
    std::uint64_t bytes = 0;
    Time sent{};
    Time arrived{};
  };
  using Callback = std::function<void(const Delivery&)>;

  /// `on_delivery` may send. What it throws comes out of `advance`, and the network can go on.
  Driver(const Options& options, Callback on_delivery);
  /// Any topology and model, for hosts that can include their C++23 headers.
  Driver(const Topology& topology, const NetworkModel& model, Callback on_delivery,
         std::uint64_t seed = 0);
  Driver(Driver&&) noexcept;
  Driver& operator=(Driver&&) noexcept;
  ~Driver();

  /// Starts a message at `time`, which must not be before `now()`. `id` is the host's name for it.
  /// Messages between two hosts share a connection, and arrive in the order that they start.
  void send(Time time, std::uint32_t source, std::uint32_t destination, std::uint64_t bytes,
            std::uint64_t id = 0);

  /// When the network next has something to do. No message arrives before then.
  std::optional<Time> peek();

  /// Runs up to and including `limit`, but stops after the first instant at which messages arrive.
  /// Returns the time reached. With no limit, the clock stays where the network fell idle.
  Time advance(Time limit = Time::max());

  [[nodiscard]] Time now() const;
  [[nodiscard]] std::uint32_t host_count() const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace tickwise::net
