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
  Bytes mtu = 1500_B;  ///< header included
  Bytes header = 40_B;
  std::optional<Amount> buffer{};  ///< of each output port of a switch
  Amount initial_window = Packets{10};
  std::optional<Amount> ecn_threshold{};
  std::optional<Duration> min_rto{};
};

/// Store-and-forward switches with drop-tail queues and ECN, ECMP routes, and TCP at the hosts.
class PacketModel final : public NetworkModel {
 public:
  explicit PacketModel(PacketOptions options = {});

  [[nodiscard]] std::unique_ptr<Network> attach(Simulation& simulation, const Topology& topology,
                                                const std::string& name) const override;

 private:
  PacketOptions options_;
};

}  // namespace tickwise::net
