#include "net/steering.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "net/packet.hpp"

namespace tickwise::net {
namespace {

/// If one route in 24 is left, this many draws miss it once in 50,000 times.
constexpr std::uint64_t kDraws = 256;

/// The first entropy that `works`. Each node of a path goes through the same series, so the next
/// one finds the same draw or an earlier one, and a packet cannot go round in circles.
template <class Works>
std::optional<std::uint64_t> first_working(std::uint64_t entropy, HostId destination, Works works) {
  const std::uint64_t base = entropy == kByDestination ? destination.index : entropy;
  for (std::uint64_t draw = 0; draw < kDraws; ++draw) {
    const std::uint64_t drawn = draw == 0 ? entropy : mix_bits(base + mix_bits(draw));
    if (works(drawn)) {
      return drawn;
    }
  }
  return std::nullopt;
}

}  // namespace

Steering::Steering(Topology topology, Routing routing, Seed seed)
    : is_plain_(routing == Routing::ecmp),
      keeps_order_(routing != Routing::spray),
      routing_(routing),
      salt_(RandomStream(seed, "ecmp")()),
      topology_(std::move(topology)) {}

LinkChanged Steering::set_bandwidth(LinkId link, Rate bandwidth) {
  const LinkChanged change{link, is_down(link) && bandwidth != Rate{}};
  if (bandwidths_.empty()) {
    for (const LinkSpec& spec : topology_.links()) {
      bandwidths_.push_back(spec.bandwidth);
    }
  }
  down_count_ -= is_down(link) ? 1U : 0U;
  down_count_ += bandwidth == Rate{} ? 1U : 0U;
  bandwidths_[link.index] = bandwidth;
  is_plain_ = routing_ == Routing::ecmp && !any_down();
  keeps_order_ = false;
  return change;
}

bool Steering::is_whole(const std::vector<LinkId>& route) const {
  return !any_down() || std::ranges::none_of(route, [&](LinkId link) { return is_down(link); });
}

bool Steering::working_route(const Channel& channel, std::vector<LinkId>& route) const {
  const auto works = [&](std::uint64_t drawn) {
    return topology_.route(channel.source, channel.destination, drawn, route) && is_whole(route);
  };
  if (first_working(entropy(channel, 0), channel.destination, works)) {
    return true;
  }
  usual_route(channel, route);
  return false;
}

std::uint32_t Steering::working_port(NodeId node, const Channel& channel,
                                     std::uint64_t serial) const {
  const SwitchGraph& graph = *topology_.graph();
  const auto works = [&](std::uint64_t drawn) {
    return !any_down() || graph.walk(node, channel.destination, drawn,
                                     [&](LinkId link) { return !is_down(link); });
  };
  const auto drawn = first_working(entropy(channel, serial), channel.destination, works);
  return drawn ? graph.port(node, channel.destination, *drawn) : Router::kNoRoute;
}

std::uint32_t Steering::best_port(NodeId node, const Channel& channel, std::uint64_t serial) const {
  const std::uint32_t port = working_port(node, channel, serial);
  return port != Router::kNoRoute
             ? port
             : topology_.graph()->port(node, channel.destination, entropy(channel, serial));
}

bool Steering::works_both_ways(const Channel& channel) const {
  const auto works = [&](const Channel& way) {
    return working_port({way.source.index}, way, 0) != Router::kNoRoute;
  };
  return works(channel) && works(reversed(channel));
}

}  // namespace tickwise::net
