// Runs flows on a SimGrid platform, as pure max-min sharing, and prints when each finishes.
//
// Standard input has a line for each: the names of its source and destination, and its size. Each
// source keeps --in-flight of its flows going. With --rounds=1 all wait for each other after each.

#include <iostream>
#include <map>
#include <simgrid/s4u.hpp>
#include <vector>

#include "harness.hpp"

namespace {

namespace s4u = simgrid::s4u;
using tickwise::benchmark::Figures;
using tickwise::benchmark::Options;

struct Flow {
  s4u::Host* destination;
  std::uint64_t size;
  std::size_t row;
};

struct Source {
  std::vector<Flow> flows;
  std::size_t started = 0;
};

Figures measure(const Options& options) {
  std::string name = "simgrid";
  char* arguments = name.data();
  int count = 1;
  const s4u::Engine engine(&count, &arguments);
  xbt_log_control_set("root.thres:critical");
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "network/weight-S:0",
        "contexts/stack-size:64", "contexts/guard-size:0"}) {
    s4u::Engine::set_config(setting);
  }
  s4u::Engine::set_config("surf/precision:" + options.text("--time-precision"));
  s4u::Engine::set_config("maxmin/precision:" + options.text("--rate-precision"));
  engine.load_platform(options.text("--platform"));

  std::map<std::string, Source> sources;
  std::vector<double> finishes;
  std::string from;
  std::string to;
  for (std::uint64_t size = 0; std::cin >> from >> to >> size; finishes.push_back(0)) {
    sources[from].flows.push_back({s4u::Host::by_name(to), size, finishes.size()});
  }
  const bool in_rounds = options.number("--rounds") > 0;
  const s4u::BarrierPtr barrier = s4u::Barrier::create(static_cast<unsigned>(sources.size()));
  for (auto& entry : sources) {
    s4u::Host* const host = s4u::Host::by_name(entry.first);
    Source* const source = &entry.second;
    const auto send = [&, host, source] {
      while (source->started < source->flows.size()) {
        const Flow& flow = source->flows[source->started++];
        s4u::Comm::sendto(host, flow.destination, flow.size);
        finishes[flow.row] = s4u::Engine::get_clock();
        if (in_rounds) {
          barrier->wait();
        }
      }
    };
    for (std::size_t i = 0;
         i < std::min<std::size_t>(options.count("--in-flight"), source->flows.size()); ++i) {
      s4u::Actor::create("sender", host, send);
    }
  }
  const double seconds = tickwise::benchmark::seconds_of([&] { engine.run(); });

  const auto flows = static_cast<double>(finishes.size());
  Figures figures{{"flows_per_second", flows / seconds}};
  for (std::size_t row = 0; row < finishes.size(); ++row) {
    figures["mean_finish"] += finishes[row] / flows;
    if (options.number("--each") > 0) {
      figures[fmt::format("finish {}", row)] = finishes[row];
    }
  }
  return figures;
}

}  // namespace

int main(int argc, char** argv) {
  return tickwise::benchmark::run(argc, argv,
                                  {{"--platform", ""},
                                   {"--in-flight", "1e9"},
                                   {"--rounds", "0"},
                                   {"--each", "0"},
                                   {"--time-precision", "1e-9"},
                                   {"--rate-precision", "1e-5"}},
                                  measure);
}
