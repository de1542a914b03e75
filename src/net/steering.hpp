#pragma once

#include <cstdint>
#include <vector>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// The present bandwidth of each link, and the routes that follow from it. A route with a failed
/// link is drawn again from among its equals, and is taken up again when the link recovers. Links
/// change only while at most one thread runs.
class Steering {
 public:
  Steering(Topology topology, Routing routing, Seed seed);

  LinkChanged set_bandwidth(LinkId link, Rate bandwidth);
  [[nodiscard]] Rate bandwidth(LinkId link) const {
    return bandwidths_.empty() ? topology_.link(link).bandwidth : bandwidths_[link.index];
  }
  [[nodiscard]] bool is_down(LinkId link) const {
    return down_count_ > 0 && bandwidths_[link.index] == Rate{};
  }
  [[nodiscard]] bool any_down() const { return down_count_ > 0; }

  /// Whether the router's choice for `hash` is all there is to it.
  [[nodiscard]] bool is_plain() const { return is_plain_; }
  /// Whether all the packets of a connection have always had one route, at one speed.
  [[nodiscard]] bool keeps_order() const { return keeps_order_; }
  [[nodiscard]] std::uint64_t hash(const Channel& channel) const { return channel.entropy(salt_); }

  /// The route while no link has failed. Returns false if there is none.
  bool usual_route(const Channel& channel, std::vector<LinkId>& route) const {
    return topology_.route(channel.source, channel.destination, entropy(channel, 0), route);
  }
  [[nodiscard]] bool is_whole(const std::vector<LinkId>& route) const;
  /// A route without failed links. If there is none it returns false, with the usual one.
  bool working_route(const Channel& channel, std::vector<LinkId>& route) const;

  // These need switches. `serial` tells the packets of a connection apart.

  /// The first port of a way without failed links, or `Router::kNoRoute`.
  [[nodiscard]] std::uint32_t working_port(NodeId node, const Channel& channel,
                                           std::uint64_t serial) const;
  /// The working port, or else the usual one.
  [[nodiscard]] std::uint32_t best_port(NodeId node, const Channel& channel,
                                        std::uint64_t serial) const;
  [[nodiscard]] bool works_both_ways(const Channel& channel) const;

 private:
  [[nodiscard]] std::uint64_t entropy(const Channel& channel, std::uint64_t serial) const {
    if (routing_ == Routing::deterministic) {
      return kByDestination;
    }
    return hash(channel) + (routing_ == Routing::spray ? mix_bits(serial) : 0);
  }

  bool is_plain_;
  bool keeps_order_;
  Routing routing_;
  std::uint32_t down_count_ = 0;
  std::uint64_t salt_;
  std::vector<Rate> bandwidths_;  ///< empty until one changes
  Topology topology_;
};

}  // namespace tickwise::net
