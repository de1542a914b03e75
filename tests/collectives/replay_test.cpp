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

template <Wildcards Side>
void compare_with_a_plain_list() {
  using List = MatchList<int, Side>;
  using Entry = List::Entry;
  List indexed;
  std::list<Entry> plain;
  RandomStream stream({}, "case");
  for (int i = 0; i < 20'000; ++i) {
    const bool adds = stream.below(4) < (i / 500 % 3 == 0 ? 3U : 1U);
    const bool may_be_any = adds == (Side == Wildcards::in_entries);
    const auto draw = [&] { return may_be_any && stream.below(9) == 0 ? kAny : stream.below(12); };
    const Entry entry{draw(), draw(), i};
    if (adds) {
      indexed.add(entry);
      plain.push_back(entry);
      continue;
    }
    const auto oldest =
        std::ranges::find_if(plain, [&](auto& it) { return it.fits(entry.peer, entry.tag); });
    const Entry taken = indexed.take(entry.peer, entry.tag).value_or(Entry{0, 0, -1});
    ASSERT_EQ(taken.value, oldest == plain.end() ? -1 : oldest->value);
    if (oldest != plain.end()) {
      plain.erase(oldest);
    }
  }
}

TEST(MatchList, TakesTheOldestThatFits) {
  compare_with_a_plain_list<Wildcards::in_entries>();
  compare_with_a_plain_list<Wildcards::in_requests>();
}

}  // namespace
}  // namespace tickwise::collectives
