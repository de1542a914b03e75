// A permutation on a fat tree, at packet level. The time includes building and the results.

#include "harness.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/simulate.hpp"
#include "tickwise/net/trees.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

Figures measure(const Options& options) {
  const net::PacketModel model({.transport = net::transport_named(options.text("--transport")),
                                .buffer = net::Packets{100}});
  const Bytes size{static_cast<std::uint64_t>(options.number("--size"))};
  const int threads = static_cast<int>(options.count("--threads"));
  net::Result result;
  const double seconds = benchmark::seconds_of([&] {
    const net::Topology topology =
        net::fat_tree({.k = options.count("--k"), .link = {10_Gbps, 1_us}});
    result = net::simulate(topology, net::permutation_flows(topology, size), model,
                           {.simulation = {.threads = threads}});
  });
  const auto hops = static_cast<double>(result.network.counters["packet_hops"]);
  return {{"packet_hops", hops},
          {"hops_per_second", hops / seconds},
          {"seconds", seconds},
          {"events", static_cast<double>(result.network.counters["events"])},
          {"drops", static_cast<double>(result.network.counters["drops"])},
          {"peak_memory_bytes", benchmark::peak_memory_bytes()}};
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(
      argc, argv, {{"--k", "8"}, {"--size", "2e7"}, {"--transport", "newreno"}, {"--threads", "1"}},
      measure);
}
