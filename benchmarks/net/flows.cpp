// Flows on a fat tree without latency, each started when another ends. The time includes building.
// --list names a file to write them to, for a peer.

#include <fstream>

#include "harness.hpp"
#include "tickwise/kernel/simulation.hpp"
#include "tickwise/net/flow_model.hpp"
#include "tickwise/net/trees.hpp"
#include "tickwise/net/workloads.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

struct Work {
  std::vector<std::vector<net::Flow>> by_source;
  std::uint32_t in_flight = 1;
  bool in_rounds = false;  ///< every host starts its next flow when all have finished one
};

Work work_for(const net::Topology& topology, const Options& options) {
  const std::uint32_t hosts = topology.host_count();
  const std::string& pattern = options.text("--pattern");
  if (pattern != "permutations" && pattern != "random" && pattern != "all-to-all") {
    throw std::invalid_argument("--pattern must be permutations, random or all-to-all");
  }
  Work work{std::vector<std::vector<net::Flow>>(hosts), options.count("--in-flight"),
            pattern == "permutations"};
  RandomStream stream({options.count("--seed")}, "flows");
  for (std::uint32_t round = 0; round < options.count("--each"); ++round) {
    for (net::Flow flow : net::permutation_flows(topology, 1_MB, {stream()})) {
      if (!work.in_rounds) {
        const std::uint32_t ahead =
            pattern == "random" ? stream.below(hosts - 1) : round % (hosts - 1);
        flow.destination = {(flow.source.index + 1 + ahead) % hosts};
        flow.size = {10'000 + stream.below(1'990'001)};
      }
      work.by_source[flow.source.index].push_back(flow);
    }
  }
  return work;
}

/// One client at all the hosts.
class Senders {
 public:
  using Inbox = Messages<net::Notice>;

  Senders(EntityContext& context, const Work& work)
      : work_(&work), network_(context.links<net::Send>()), started_(network_.size()) {
    for (std::uint32_t i = 0; i < work.in_flight; ++i) {
      start_all(context);
    }
  }

  void receive(EntityContext& context, const net::Notice& notice) {
    if (notice.kind != net::Notice::Kind::released) {
      return;
    }
    sum_of_finishes += context.timebase().duration(context.now()).seconds;
    ++finished;
    if (!work_->in_rounds) {
      start_next(context, notice.source.index);
    } else if (finished % started_.size() == 0) {
      start_all(context);
    }
  }

  std::uint64_t finished = 0;
  double sum_of_finishes = 0;

 private:
  void start_all(EntityContext& context) {
    for (std::uint32_t host = 0; host < started_.size(); ++host) {
      start_next(context, host);
    }
  }

  void start_next(EntityContext& context, std::uint32_t host) {
    if (const std::uint32_t number = started_[host]++; number < work_->by_source[host].size()) {
      const net::Flow& flow = work_->by_source[host][number];
      context.send(network_[host], net::Send{{flow.source, flow.destination, number}, flow.size});
    }
  }

  const Work* work_;
  std::vector<Link<net::Send>> network_;
  std::vector<std::uint32_t> started_;
};

Figures measure(const Options& options) {
  const net::FatTreeOptions shape{.k = options.count("--k"), .link = {100_Gbps, 0_s}};
  const Work work = work_for(net::fat_tree(shape), options);
  if (const std::string& path = options.text("--list"); !path.empty()) {
    std::ofstream out(path);
    for (const auto& flows : work.by_source) {
      for (const net::Flow& flow : flows) {
        out << fmt::format("{} {} {}\n", flow.source.index, flow.destination.index,
                           flow.size.count);
      }
    }
  }
  Figures figures;
  const double seconds = benchmark::seconds_of([&] {
    Simulation simulation({.threads = 1});
    const auto network = net::FlowModel({net::Routing::deterministic})
                             .attach(simulation, net::fat_tree(shape), "net");
    const auto senders = simulation.add<Senders>(
        "senders", 1, [&](EntityContext& context) { return Senders(context, work); })[0];
    network->add_client([&](net::HostId /*host*/) { return senders; });
    simulation.run();
    const Senders& done = simulation.entity(senders);
    figures["flows"] = static_cast<double>(done.finished);
    figures["mean_finish"] = done.sum_of_finishes / figures["flows"];
  });
  figures["flows_per_second"] = figures["flows"] / seconds;
  return figures;
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--k", "8"},
                         {"--pattern", "random"},
                         {"--each", "127"},
                         {"--in-flight", "1"},
                         {"--seed", "1"},
                         {"--list", ""}},
                        measure);
}
