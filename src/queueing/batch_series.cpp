#include "queueing/batch_series.hpp"

#include <algorithm>
#include <cmath>

namespace tickwise::queueing {

void BatchSeries::make_room() {
  if (batches.size() < kMost) {
    return;
  }
  for (std::size_t pair = 0; pair < kMost / 2; ++pair) {
    batches[2 * pair].append(batches[(2 * pair) + 1]);
    std::swap(batches[pair], batches[2 * pair]);
  }
  batches.resize(kMost / 2);
  length *= 2;
}

std::size_t warm_up_batches(const Plan& plan, const std::vector<std::span<const Batch>>& runs,
                            std::size_t count) {
  // Rules that pick the cut with the narrowest interval, such as MSER, cut long queues that belong
  // to the steady state. This one cuts a fixed share, and more only if the start stands out.
  std::size_t skipped = (count + 31) / 32;
  std::vector<double> levels(count);
  for (const StationPlan& station : plan.stations) {
    std::ranges::fill(levels, 0);
    for (const std::span<const Batch> run : runs) {
      for (std::size_t i = 0; i < count; ++i) {
        for (Index place = station.first_place;
             run[i].end > run[i].start && place < station.end_place(); ++place) {
          levels[i] += run[i].places[place].area / (run[i].end - run[i].start);
        }
      }
    }
    Tally late;
    std::ranges::for_each(std::span(levels).subspan(count / 2), [&](double it) { late.add(it); });
    const double margin = (3 * std::sqrt(late.variance())) + (1e-3 * late.mean());
    const auto is_usual = [&](double level) { return std::abs(level - late.mean()) <= margin; };
    const auto unusual = std::ranges::find_if(levels, is_usual) - levels.begin();
    skipped = std::max(skipped, 2 * static_cast<std::size_t>(unusual));
  }
  return std::min(skipped, count / 2);
}

void add_counters(Result& result, const Counters& counters) {
  result.counters["completions"] += counters.completions;
  result.counters["arrived"] += counters.arrived;
  result.counters["finished"] += counters.finished;
  result.counters["lost"] += counters.lost;
  result.counters["present"] += counters.arrived - counters.finished - counters.lost;
}

}  // namespace tickwise::queueing
