#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "tickwise/net/congestion_control.hpp"
#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// A count of full-sized packets.
struct Packets {
  double count = 0;
};

using Amount = std::variant<Packets, Bytes>;

/// `quantity` must be in packets or bytes: a bare number could mean either.
Amount to_amount(Quantity quantity, std::string_view what);

/// Options left empty follow from each link's speed and the network's longest idle round trip.
struct PacketOptions {
  CongestionControlFactory transport = transport_named("newreno");
  /// Credits between neighbours, in place of TCP and drops.
  bool lossless = false;
  Routing routing = Routing::ecmp;
  Bytes mtu = 1500_B;  ///< header included
  Bytes header = 40_B;
  std::optional<Amount> buffer{};  ///< of a switch's output, or if lossless its input and channel
  Amount initial_window = Packets{10};
  std::optional<Amount> ecn_threshold{};
  std::optional<Duration> min_rto{};

  /// "lossless", or the name of a congestion control.
  static PacketOptions for_transport(std::string_view name);
};

/// Store-and-forward switches: drop-tail queues with ECN and TCP at the hosts, or lossless.
class PacketModel final : public NetworkModel {
 public:
  explicit PacketModel(PacketOptions options = {});

 private:
  [[nodiscard]] std::unique_ptr<Network> build(Simulation& simulation, const Topology& topology,
                                               const std::string& name,
                                               Bytes largest) const override;

  PacketOptions options_;
};

}  // namespace tickwise::net
