#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/core/time.hpp"
#include "tickwise/kernel/address.hpp"
#include "tickwise/kernel/context.hpp"
#include "tickwise/net/topology.hpp"

namespace tickwise {
class Simulation;
}

namespace tickwise::net {

/// One user of a network, such as a flow table or an MPI job. Clients do not see each other's
/// messages, and have separate channels.
enum class ClientId : std::uint8_t {};

/// Messages on one channel share a persistent connection, and arrive in the order sent.
struct Channel {
  HostId source;
  HostId destination;
  std::uint32_t number = 0;
  ClientId client{};

  friend bool operator==(const Channel&, const Channel&) = default;

  /// Picks the channel's route among equals, the same in every model.
  [[nodiscard]] std::uint64_t entropy(std::uint64_t salt) const {
    const std::uint64_t hosts = (std::uint64_t{source.index} << 32U) | destination.index;
    const std::uint64_t rest = (std::uint64_t{static_cast<std::uint8_t>(client)} << 32U) | number;
    return ((hosts ^ salt) * 0x9e3779b97f4a7c15U) + (rest * 0xd1b54a32d192ed03U);
  }
};

/// What a client sends to the network, at the channel's source. An empty message travels like any
/// other. One to the sender's own host is delivered at once, unless the flow model has a loopback.
struct Send {
  Channel channel;
  Bytes size;
  /// The client's own name for the message, returned in its notices.
  std::uint32_t id = 0;
  /// Frees the connection if this is still its last message when it is released. A message after
  /// that opens a new one.
  bool closes_channel = false;
};

inline constexpr Rate kUncapped{std::numeric_limits<double>::infinity()};
inline constexpr Bytes kAnySize{std::numeric_limits<std::uint64_t>::max()};

/// Hands the network a message that may go no faster than `cap`, which travels as its parcel.
void send_capped(EntityContext& context, const Link<Send>& network, const Send& message, Rate cap);

/// What the network tells a client. Each message gets `released` and `delivered`, or `failed`.
struct Notice {
  enum class Kind : std::uint8_t {
    released,   ///< at the source: the buffer is free
    delivered,  ///< at the destination: the last byte has arrived, in order
    failed,     ///< at the source: there is no route
  };

  Kind kind{};
  std::uint32_t id = 0;
  HostId source;
  HostId destination;
  std::uint32_t channel_number = 0;
  Bytes size;
};

/// Tells an entity of a model that a link has another bandwidth.
struct LinkChanged {
  LinkId link;
  bool has_recovered = false;
};

/// A change, and the entities that must hear of it.
struct LinkNews {
  LinkChanged change;
  std::vector<Address<LinkChanged>> entities;
};

void require_host(HostId host, std::uint32_t host_count, const char* what);
[[noreturn]] void refuse_unreachable(HostId source, HostId destination);

struct LinkReport {
  std::uint64_t bytes = 0;  ///< put on the wire, headers included
  double utilization = 0;
  std::uint64_t drops = 0;
  std::uint64_t dropped_bytes = 0;
  std::uint64_t marks = 0;
  double mean_queue = 0;  ///< bytes
  std::uint64_t peak_queue = 0;
  std::uint64_t final_queue = 0;  ///< bytes still waiting at the end
  double buffer = std::numeric_limits<double>::infinity();
  double ecn_threshold = std::numeric_limits<double>::infinity();
};

struct NetworkReport {
  /// From time zero until the network fell quiet, or until now if it has not.
  Duration duration;
  /// Empty if the model does not use links.
  std::vector<LinkReport> links;
  std::map<std::string, std::uint64_t> counters;
  /// The values, in seconds, that the model chose or was given for the whole network.
  std::map<std::string, double> settings;
};

/// A network model attached to a simulation, which must outlive it and stay where it is.
class Network {
 public:
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  [[nodiscard]] const Topology& topology() const { return topology_; }

  /// Joins the entity `at_host(h)` to each host h, by a link for `Send` and one for `Notice`.
  ClientId add_client(const std::function<Address<Notice>(HostId)>& at_host);
  /// What `add_client` will return.
  [[nodiscard]] ClientId next_client() const { return static_cast<ClientId>(client_count_); }

  /// No message between two hosts takes less.
  [[nodiscard]] virtual Duration shortest_delay() const;

  /// Changes a link. The caller must send the news now. During a run
  /// only a `Gateway` may do that.
  LinkNews record_bandwidth(LinkId link, Rate bandwidth);
  /// Throws unless the model could make that change.
  virtual void require_changeable(LinkId link, Rate bandwidth) const;

  // Call these between runs.

  /// At zero the link has failed. Messages take another of their equal routes, or else wait.
  void set_bandwidth(LinkId link, Rate bandwidth);
  /// Says whether a failed link is yet to change, so that a quiet network has not finished.
  void expect_changes(bool expected) { expects_changes_ = expected; }

  /// How long a message takes on its route at line rate, with nothing in its way.
  [[nodiscard]] virtual Ticks idle_time(const Channel& channel, Bytes size) const = 0;
  /// How much of the channel's oldest undelivered message has arrived in order.
  [[nodiscard]] virtual Bytes progress(const Channel& channel) const = 0;
  [[nodiscard]] virtual Bytes queued(LinkId link) const = 0;
  [[nodiscard]] virtual NetworkReport report() const = 0;

 protected:
  Network(Simulation& simulation, Topology topology)
      : simulation_(&simulation), topology_(std::move(topology)) {}

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  /// The model's entity for a host. Its `Notice` links come in the order of client, then host.
  [[nodiscard]] virtual Address<Send> entry(HostId host) const = 0;
  /// The model's part of `record_bandwidth`.
  virtual LinkNews change(LinkId link, Rate bandwidth) = 0;
  /// Where a report's time ends: now, or at the model's `last` activity if nothing more is to come.
  [[nodiscard]] Ticks end_of_report(Ticks last) const;

 private:
  Simulation* simulation_;
  Topology topology_;
  std::uint32_t client_count_ = 0;
  bool expects_changes_ = false;
};

/// The description of how a network behaves. To change fidelity, change this one argument.
class NetworkModel {
 public:
  virtual ~NetworkModel() = default;

  /// Adds the model's entities, with names that start with `name`. A promise about the `largest`
  /// message can let it use more threads.
  [[nodiscard]] std::unique_ptr<Network> attach(Simulation& simulation, const Topology& topology,
                                                const std::string& name,
                                                Bytes largest = kAnySize) const {
    return build(simulation, topology, name, largest);
  }

 protected:
  NetworkModel() = default;
  NetworkModel(const NetworkModel&) = default;
  NetworkModel& operator=(const NetworkModel&) = default;

 private:
  [[nodiscard]] virtual std::unique_ptr<Network> build(Simulation& simulation,
                                                       const Topology& topology,
                                                       const std::string& name,
                                                       Bytes largest) const = 0;
};

}  // namespace tickwise::net
