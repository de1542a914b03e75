#include "tickwise/net/packet_model.hpp"

#include <utility>

#include "core/require.hpp"
#include "net/host.hpp"
#include "net/lossless_network.hpp"
#include "net/packet_network.hpp"
#include "net/switch.hpp"

namespace tickwise::net {

PacketOptions PacketOptions::for_transport(std::string_view name) {
  return name == "lossless" ? PacketOptions{.lossless = true}
                            : PacketOptions{.transport = transport_named(name)};
}

Amount to_amount(Quantity quantity, std::string_view what) {
  if (quantity.dimension == Dimension::packets) {
    return Packets{quantity.value};
  }
  if (quantity.dimension != Dimension::size) {
    refuse(R"({} needs a unit of packets or bytes, such as "100pkt" or "150kB", got {})", what,
           to_string(quantity));
  }
  return to_bytes(quantity, what);
}

PacketModel::PacketModel(PacketOptions options) : options_(std::move(options)) {
  const std::uint64_t mtu = options_.mtu.count;
  const std::uint64_t header = options_.header.count;
  if (mtu <= header || mtu > std::numeric_limits<std::uint16_t>::max()) {
    refuse("mtu must be above the header of {} bytes and at most 65535, got {}", header, mtu);
  }
  if (!options_.transport) {
    refuse("transport must not be empty");
  }
  const auto require_a_packet = [](const Amount& amount, std::uint64_t packet, const char* what) {
    const double bytes = bytes_in(amount, packet);
    if (!(bytes >= static_cast<double>(packet)) || std::isinf(bytes)) {
      refuse("{} must be finite and at least one packet ({} bytes), got {} bytes", what, packet,
             bytes);
    }
  };
  require_a_packet(options_.buffer.value_or(Packets{1}), mtu, "buffer");
  require_a_packet(options_.initial_window, mtu - header, "initial_window");
  require_at_least(bytes_in(options_.ecn_threshold.value_or(Packets{0}), mtu), 0, "ecn_threshold");
  require_positive(options_.min_rto.value_or(1_s).seconds, "min_rto");
}

std::unique_ptr<Network> PacketModel::build(Simulation& simulation, const Topology& topology,
                                            const std::string& name, Bytes /*largest*/) const {
  const auto fabric = std::make_shared<Fabric>(topology, options_, simulation.seed());
  if (options_.lossless) {
    return lossless_network(simulation, fabric, name);
  }
  return std::make_unique<PacketNetwork<Host, Switch, Packet>>(simulation, fabric, name);
}

}  // namespace tickwise::net
