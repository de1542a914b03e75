#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "core/formatted.hpp"
#include "tickwise/collectives/replay.hpp"
#include "tickwise/kernel/timeline.hpp"

namespace tickwise::collectives {
namespace {

constexpr std::array kKinds{"send", "receive", "compute"};

std::string title_of(const StepReport& step) {
  if (step.kind != Step::Kind::send && step.kind != Step::Kind::receive) {
    return "compute";
  }
  const std::string size = to_string({static_cast<double>(step.size.count), Dimension::size});
  const std::string peer = step.peer == kAny ? "any rank" : formatted("rank {}", step.peer);
  return formatted("{} {} {}", size, step.kind == Step::Kind::send ? "to" : "from", peer);
}

/// One rank's steps. Those of a kind that overlap get rows of their own.
void draw(Timeline& timeline, std::span<const StepReport> steps, const Timebase& timebase,
          Ticks last) {
  std::array<std::multimap<Ticks, std::uint64_t>, kKinds.size()> rows_by_end;
  std::uint64_t row_count = 0;
  for (const StepReport& step : steps) {
    const std::size_t kind = std::min(static_cast<std::size_t>(step.kind), kKinds.size() - 1);
    auto& rows = rows_by_end.at(kind);
    const Ticks start = timebase.round({step.start});
    const Ticks end = std::isnan(step.end) ? last : timebase.round({step.end});
    std::uint64_t row = 0;
    if (!rows.empty() && rows.begin()->first <= start) {
      row = rows.extract(rows.begin()).mapped();
    } else {
      row = ++row_count;
      timeline.add_process(row, kKinds.at(kind));
    }
    rows.emplace(end, row);
    timeline.set_state(row, start, title_of(step));
    timeline.end_process(row, end);
  }
}

}  // namespace

void write_trace(std::ostream& out, std::span<const StepReport> timeline) {
  double last = 0;
  for (const StepReport& step : timeline) {
    last = std::max({last, step.start, step.end});
  }
  const Timebase timebase({std::max(1e-12, last * 0x1p-60)});
  const bool has_jobs = !timeline.empty() && timeline.back().job > 0;
  std::deque<Timeline> ranks;
  std::vector<const Timeline*> all;
  while (!timeline.empty()) {
    const StepReport& first = timeline.front();
    const auto end = std::ranges::find_if(timeline, [&](const StepReport& step) {
      return step.job != first.job || step.rank != first.rank;
    });
    const std::string job = has_jobs ? formatted("job {} ", first.job) : "";
    all.push_back(&ranks.emplace_back(formatted("{}rank {}", job, first.rank)));
    draw(ranks.back(), {timeline.begin(), end}, timebase, timebase.round({last}));
    timeline = {end, timeline.end()};
  }
  if (all.empty()) {
    all.push_back(&ranks.emplace_back("no steps"));
  }
  Timeline::write(out, all, timebase, timebase.round({last}));
}

}  // namespace tickwise::collectives
