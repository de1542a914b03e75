// An allreduce, or a GOAL file, under LogGP. The time includes building and the results, but not
// reading the file.

#include <fstream>
#include <sstream>

#include "harness.hpp"
#include "tickwise/collectives/algorithms.hpp"
#include "tickwise/collectives/goal.hpp"
#include "tickwise/collectives/replay.hpp"
#include "tickwise/net/loggp_model.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

std::shared_ptr<const collectives::Schedule> schedule_for(const Options& options) {
  if (const std::string& path = options.text("--goal"); !path.empty()) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return collectives::parse_goal(text.str());
  }
  return collectives::schedule_of({.algorithm = options.text("--algorithm"),
                                   .ranks = options.count("--ranks"),
                                   .count = static_cast<std::uint64_t>(options.number("--size")),
                                   .repeats = options.count("--repeats")});
}

Figures measure(const Options& options) {
  const auto schedule = schedule_for(options);
  collectives::ReplayOptions replay;
  replay.network.simulation.threads = options.count("--threads");
  collectives::Result result;
  const double seconds = benchmark::seconds_of(
      [&] { result = collectives::replay(schedule, std::nullopt, net::LogGPModel(), replay); });
  const auto messages = static_cast<double>(result.messages);
  return {{"messages", messages},
          {"messages_per_second", messages / seconds},
          {"seconds", seconds},
          {"makespan", result.makespan.seconds},
          {"peak_memory_bytes", benchmark::peak_memory_bytes()}};
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--algorithm", "recursive_doubling"},
                         {"--ranks", "1024"},
                         {"--size", "8"},
                         {"--repeats", "200"},
                         {"--goal", ""},
                         {"--threads", "1"}},
                        measure);
}
