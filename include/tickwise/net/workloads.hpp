#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "tickwise/core/distribution.hpp"
#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// One transfer, on a connection of its own.
struct Flow {
  HostId source;
  HostId destination;
  Bytes size;
  Duration start{};
  Rate max_rate = kUncapped;
};

/// The most flows that a generator will make.
inline constexpr std::int64_t kMaxGeneratedFlows = 50'000'000;

/// The flow sizes of a web-search cluster, in bytes: measured by Alizadeh et al. (DCTCP, 2010), at
/// the points tabulated by Li et al. (HPCC, 2019).
inline constexpr std::array kWebSearchSizes{0.0, 1e4, 2e4, 3e4, 5e4, 8e4,
                                            2e5, 1e6, 2e6, 5e6, 1e7, 3e7};
inline constexpr std::array kWebSearchCumulative{0.0, 0.15, 0.2, 0.3, 0.4,  0.53,
                                                 0.6, 0.7,  0.8, 0.9, 0.97, 1.0};
Distribution web_search_sizes();

struct PoissonOptions {
  Distribution sizes = web_search_sizes();
  /// Offered payload, as a share of each host's link rate.
  double load = 0.5;
  Duration duration = 10_ms;
  Seed seed{};
};

/// Each host starts flows as a Poisson process, to other hosts chosen evenly. In order of start.
std::vector<Flow> poisson_flows(const Topology& topology, const PoissonOptions& options);

/// Each host sends one flow and receives one, and none sends to itself.
std::vector<Flow> permutation_flows(const Topology& topology, Bytes size, Seed seed = {});

struct IncastOptions {
  Bytes size;
  HostId destination{};
  /// How many of the other hosts send, chosen at random; by default all.
  std::optional<std::int64_t> senders{};
  Seed seed{};
};

std::vector<Flow> incast_flows(const Topology& topology, const IncastOptions& options);

/// Each host sends to every other at once, starting with the next by number.
std::vector<Flow> all_to_all_flows(const Topology& topology, Bytes size);

}  // namespace tickwise::net
