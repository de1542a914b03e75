#include "tickwise/collectives/replay.hpp"

#include <algorithm>
#include <list>

#include "collectives/match_list.hpp"
#include "throws.hpp"
#include "tickwise/collectives/algorithms.hpp"
#include "tickwise/net/loggp_model.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/torus.hpp"

namespace tickwise::collectives {
namespace {

std::vector<double> times_of(const Result& result) {
  std::vector<double> times;
  for (const StepReport& step : result.timeline.value_or(std::vector<StepReport>{})) {
    times.insert(times.end(), {step.start, step.end});
  }
  return times;
}

TEST(Replay, GivesOneAnswerOnAnyNumberOfThreads) {
  const net::Topology topology = net::torus({.dimensions = {4, 3}});
  const net::LogGPModel loggp;
  const net::PacketModel lossless(
      {.lossless = true, .routing = net::Routing::spray, .buffer = net::Packets{2}});
  const net::PacketModel tcp;
  for (const net::NetworkModel* model :
       std::initializer_list<const net::NetworkModel*>{&loggp, &lossless, &tcp}) {
    for (const char* const algorithm : {"bruck", "linear"}) {
      const auto schedule = schedule_of(
          {.collective = "all_to_all", .algorithm = algorithm, .ranks = 21, .count = 1600});
      const auto run = [&](int threads) {
        return replay(schedule, topology, *model,
                      {.placement = Placement::random,
                       .ranks_per_host = 2,
                       .background = net::permutation_flows(topology, 20_kB),
                       .network = {.simulation = {.threads = threads}}});
      };
      const Result alone = run(1);
      const Result together = run(3);
      EXPECT_EQ(together.network.threads, 3);
      EXPECT_FALSE(times_of(alone).empty());
      EXPECT_EQ(times_of(alone), times_of(together));
    }
  }
}

TEST(MatchList, TakesTheOldestThatFitsAsAPlainListDoes) {
  using List = MatchList<int>;
  List indexed;
  std::list<List::Entry> plain;
  RandomStream stream({}, "case");
  const auto draw = [&] { return stream.below(30) == 0 ? kAny : stream.below(12); };
  for (int i = 0; i < 20'000; ++i) {
    const List::Entry entry{draw(), draw(), i};
    if (stream.below(4) < (i / 500 % 3 == 0 ? 3U : 1U)) {
      indexed.add(entry);
      plain.push_back(entry);
      continue;
    }
    const auto oldest =
        std::ranges::find_if(plain, [&](auto& it) { return it.fits(entry.peer, entry.tag); });
    const List::Entry taken = indexed.take(entry.peer, entry.tag).value_or(List::Entry{0, 0, -1});
    ASSERT_EQ(taken.value, oldest == plain.end() ? -1 : oldest->value);
    if (oldest != plain.end()) {
      plain.erase(oldest);
    }
  }
}

}  // namespace
}  // namespace tickwise::collectives
