// PHOLD (Fujimoto, 1990): each event schedules another after 1 + Exp(1) microseconds, a share of
// them at an entity chosen at random.

#include <cstdint>

#include "harness.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

constexpr double kUnit = 1e6;  // ticks of a picosecond

struct Token {};

struct Peer {
  using Inbox = Messages<Token>;
  RandomStream stream;
  double remote_share;

  Ticks next_step() { return {static_cast<std::int64_t>(kUnit * (1 + stream.exponential()))}; }

  void receive(Context<Peer>& context, Token token) {
    const Group<Peer> peers = context.group();
    if (stream.uniform() < remote_share) {
      context.send(peers[stream.below(peers.size())], token, next_step());
    } else {
      context.schedule(token, next_step());
    }
  }
};

Figures measure(const Options& options) {
  const std::uint32_t tokens = options.count("--tokens");
  const double remote_share = options.number("--remote");
  Simulation simulation({.tick = 1_ps, .threads = static_cast<int>(options.count("--threads"))});
  const auto build = [&](Context<Peer>& context) {
    Peer peer{context.stream(), remote_share};
    for (std::uint32_t i = 0; i < tokens; ++i) {
      context.schedule(Token{}, peer.next_step());
    }
    return peer;
  };
  simulation.add<Peer>("peer", options.count("--entities"), build, {.minimum_delay = 1_us});
  const Ticks end = simulation.timebase().round(options.number("--end") * 1_us);
  const double seconds = benchmark::seconds_of([&] { simulation.run({.until = end}); });
  const auto events = static_cast<double>(simulation.event_count());
  return {{"events", events}, {"events_per_second", events / seconds}};
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--entities", "1024"},
                         {"--tokens", "16"},
                         {"--remote", "0.25"},
                         {"--end", "4000"},
                         {"--threads", "1"}},
                        measure);
}
