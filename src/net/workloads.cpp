#include "tickwise/net/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string_view>

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise::net {
namespace {

std::uint32_t at_least_two_hosts(const Topology& topology, std::string_view workload) {
  if (topology.host_count() < 2) {
    refuse("{} needs at least 2 hosts, and the topology has {}", workload, topology.host_count());
  }
  return topology.host_count();
}

void require_few_enough(double flows, std::string_view workload) {
  if (!(flows <= kMaxGeneratedFlows)) {
    refuse("{} would make about {:.3g} flows, and the limit is {}", workload, flows,
           kMaxGeneratedFlows);
  }
}

/// The standard leaves the algorithm of `std::shuffle` open, and results must not depend on it.
std::vector<std::uint32_t> shuffled(std::uint32_t count, RandomStream& stream) {
  std::vector<std::uint32_t> order(count);
  std::ranges::iota(order, 0U);
  for (std::uint32_t left = count; left > 1; --left) {
    std::swap(order[left - 1], order[stream.below(left)]);
  }
  return order;
}

/// Numbers the hosts other than `skipped` from zero.
HostId other_host(std::uint32_t number, HostId skipped) {
  return {number + (number >= skipped.index ? 1 : 0)};
}

}  // namespace

Distribution web_search_sizes() {
  return Distribution::piecewise_linear({kWebSearchSizes.begin(), kWebSearchSizes.end()},
                                        {kWebSearchCumulative.begin(), kWebSearchCumulative.end()});
}

std::vector<Flow> poisson_flows(const Topology& topology, const PoissonOptions& options) {
  const std::uint32_t hosts = at_least_two_hosts(topology, "poisson_flows");
  require_positive(options.load, "poisson_flows: load");
  if (options.load > 10) {
    refuse("poisson_flows: load is a share, such as 0.5, and at most 10, got {}", options.load);
  }
  require_at_least(options.duration.seconds, 0, "poisson_flows: duration");
  require_at_least(options.sizes.mean(), 1, "poisson_flows: the mean size in bytes");

  std::vector<double> arrival_rates;
  for (HostId host; host.index < hosts; ++host.index) {
    arrival_rates.push_back(options.load * topology.host_rate(host).bytes_per_second() /
                            options.sizes.mean());
  }
  require_few_enough(
      std::ranges::fold_left(arrival_rates, 0.0, std::plus()) * options.duration.seconds,
      "poisson_flows");

  std::vector<Flow> flows;
  for (HostId host; host.index < hosts; ++host.index) {
    // With separate streams, another load or other sizes leave the rest of the workload as it was.
    RandomStream gaps(options.seed, "poisson_flows.start", host.index);
    RandomStream sizes(options.seed, "poisson_flows.size", host.index);
    RandomStream destinations(options.seed, "poisson_flows.destination", host.index);
    const double rate = arrival_rates[host.index];
    Duration start{gaps.exponential() / rate};
    for (; start < options.duration; start.seconds += gaps.exponential() / rate) {
      const double size = std::clamp(std::round(options.sizes.sample(sizes)), 1.0, 0x1p53);
      flows.push_back({host, other_host(destinations.below(hosts - 1), host),
                       Bytes{static_cast<std::uint64_t>(size)}, start});
    }
  }
  std::ranges::stable_sort(flows, {}, [](const Flow& flow) { return flow.start.seconds; });
  return flows;
}

std::vector<Flow> permutation_flows(const Topology& topology, Bytes size, Seed seed) {
  const std::uint32_t hosts = at_least_two_hosts(topology, "permutation_flows");
  RandomStream stream(seed, "permutation_flows");
  std::vector<Flow> flows;
  while (flows.size() < hosts) {  // about one shuffle in three leaves no host in its place
    const std::vector<std::uint32_t> order = shuffled(hosts, stream);
    flows.clear();
    for (std::uint32_t host = 0; host < hosts && order[host] != host; ++host) {
      flows.push_back({{host}, {order[host]}, size});
    }
  }
  return flows;
}

std::vector<Flow> incast_flows(const Topology& topology, const IncastOptions& options) {
  const std::uint32_t others = at_least_two_hosts(topology, "incast_flows") - 1;
  const std::int64_t senders = options.senders.value_or(others);
  require_between(options.destination.index, 0, others, "incast_flows: destination");
  require_between(senders, 1, others,
                  formatted("incast_flows: with {} hosts, senders", others + 1));
  RandomStream stream(options.seed, "incast_flows");
  std::vector<std::uint32_t> chosen = shuffled(others, stream);
  chosen.resize(static_cast<std::size_t>(senders));
  std::ranges::sort(chosen);
  std::vector<Flow> flows;
  flows.reserve(chosen.size());
  for (const std::uint32_t number : chosen) {
    flows.push_back({other_host(number, options.destination), options.destination, options.size});
  }
  return flows;
}

std::vector<Flow> all_to_all_flows(const Topology& topology, Bytes size) {
  const std::uint32_t hosts = at_least_two_hosts(topology, "all_to_all_flows");
  require_few_enough(hosts * (hosts - 1.0), "all_to_all_flows");
  std::vector<Flow> flows;
  flows.reserve(std::size_t{hosts} * (hosts - 1));
  for (std::uint32_t host = 0; host < hosts; ++host) {
    for (std::uint32_t step = 1; step < hosts; ++step) {
      flows.push_back({{host}, {(host + step) % hosts}, size});
    }
  }
  return flows;
}

}  // namespace tickwise::net
