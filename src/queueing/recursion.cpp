// Lindley's recursion, in blocks: a job leaves a FCFS server at the later of its arrival and the
// departure before, plus its service. In a feed-forward network that needs no events at all.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "queueing/chance.hpp"
#include "queueing/engine.hpp"
#include "queueing/job_stream.hpp"
#include "queueing/sources.hpp"

namespace tickwise::queueing {
namespace {

class Recursion final : public Engine {
 public:
  Recursion(const Plan& plan, Seed seed)
      : plan_(&plan),
        order_(in_flow_order(plan)),
        dice_(plan, seed, "routing"),
        ledger_(plan, /*records=*/false),
        points_(plan.places.size()) {
    double rate = 0;
    const auto rate_of = [](const SourcePlan& it) { return std::clamp(it.rate, 1e-100, 1e100); };
    for (const SourcePlan& source : plan.sources) {
      rate += rate_of(source);
    }
    for (const SourcePlan& source : plan.sources) {
      const double share = rate_of(source) / rate;
      const double batch = std::max(1.0 * source.batch.outcomes().back().value / 8, 1.0);
      const double block = 1 + ((31 + (kBlock * share)) / batch);
      feeds_.push_back({Source(plan, source, seed), static_cast<std::size_t>(block), {}});
    }
    for (Index place = 0; place < points_.size(); ++place) {
      if (const Distribution* const service = plan.places[place].service) {
        points_[place].work.emplace(*service, plan.stream(seed, place, "service"));
      }
    }
  }

  Stop advance(const Goal& goal) override {
    for (std::size_t work = 0; work < kWorkBetweenPauses; work += points_.size()) {
      if (now_ >= horizon_) {
        extend();
      }
      double cut = std::min(horizon_, goal.time);
      const std::int64_t missing = goal.completions - ledger_.counters.completions;
      const bool suffices = missing <= 0 || reaches(cut, missing);
      work += count_until(missing <= 0 ? now_ : cut);
      if (suffices || cut == goal.time) {
        return cut == kNever ? Stop::idle : Stop::reached;
      }
      const Counters& counters = ledger_.counters;
      if (counters.arrived - counters.finished > kMaxJobs) {
        return Stop::overfull;
      }
    }
    return Stop::paused;
  }

  Batch close_batch() override {
    Batch ages = ledger_.blank(now_);
    for (Index place = 0; place < points_.size(); ++place) {
      const JobStream& it = points_[place].jobs;
      for (std::size_t i = it.counted; i < it.arrivals.size() && it.arrivals[i] < now_; ++i) {
        ages.places[place].area += now_ - it.arrivals[i];
        ages.places[place].waiting_area += std::min(now_ - it.arrivals[i], it.waits[i]);
        ages.classes[0].area += now_ - it.births[i];
        ++ages.backlog[plan_->places[place].station];
      }
    }
    return ledger_.close(std::move(ages), /*final=*/true);
  }

  Ledger& ledger() override { return ledger_; }
  [[nodiscard]] double now() const override { return now_; }

 private:
  static constexpr double kBlock = 512;
  static constexpr std::size_t kWorkBetweenPauses = 200'000;

  struct Feed {
    Source source;
    std::size_t block;
    JobStream jobs;
    double last = 0;
  };

  struct Point {
    JobStream jobs;
    std::optional<Draws> work;
    double free_at = 0;
    std::vector<std::size_t> runs;  ///< where the new jobs from each input start
  };

  /// Works out all that happens before a later horizon.
  void extend() {
    double horizon = kNever;
    for (Feed& feed : feeds_) {
      feed.jobs.drop_counted();
      if (feed.last <= horizon_ ||
          feed.jobs.departures.size() - feed.jobs.routed < feed.block / 2) {
        draw_arrivals(feed);
      }
      horizon = std::min(horizon, feed.last);
    }
    horizon_ = horizon;
    for (const Index place : order_) {
      points_[place].jobs.drop_counted();
    }
    for (Feed& feed : feeds_) {
      pass_all(feed.jobs, feed.jobs.departures, feed.source.place());
    }
    for (const Index place : order_) {
      if (plan_->places[place].kind != NodeKind::exit) {
        serve(place);
        route(place);
      }
    }
  }

  void draw_arrivals(Feed& feed) {
    std::vector<double>& times = feed.jobs.departures;
    scratch_.resize(feed.block);
    feed.source.next_times(scratch_);
    feed.last = scratch_.back();
    const auto end = std::ranges::lower_bound(scratch_, kNever);
    if (!feed.source.has_batches()) {
      times.insert(times.end(), scratch_.begin(), end);
      return;
    }
    for (auto time = scratch_.begin(); time != end; ++time) {
      times.insert(times.end(), feed.source.next_size(), *time);
    }
  }

  void pass_all(JobStream& from, const std::vector<double>& births, Index to) {
    const auto first = static_cast<std::ptrdiff_t>(from.routed);
    from.routed = from.end_before(horizon_);
    const auto end = static_cast<std::ptrdiff_t>(from.routed);
    if (plan_->places[to].kind != NodeKind::exit) {
      JobStream& next = points_[to].jobs;
      points_[to].runs.push_back(next.arrivals.size());
      next.arrivals.insert(next.arrivals.end(), from.departures.begin() + first,
                           from.departures.begin() + end);
      next.births.insert(next.births.end(), births.begin() + first, births.begin() + end);
    }
  }

  void route(Index index) {
    const Place& place = plan_->places[index];
    JobStream& from = points_[index].jobs;
    if (place.next != kNone) {
      pass_all(from, from.births, place.next);
      return;
    }
    for (const Choice::Outcome& branch : place.branches) {
      if (plan_->places[branch.value].kind != NodeKind::exit) {
        points_[branch.value].runs.push_back(points_[branch.value].jobs.arrivals.size());
      }
    }
    for (const std::size_t end = from.end_before(horizon_); from.routed < end; ++from.routed) {
      const Index to = from.targets.emplace_back(place.choice.draw(dice_[index]));
      if (plan_->places[to].kind != NodeKind::exit) {
        points_[to].jobs.arrivals.push_back(from.departures[from.routed]);
        points_[to].jobs.births.push_back(from.births[from.routed]);
      }
    }
  }

  /// Puts the new jobs of several inputs in order of arrival.
  void merge_inputs(Point& point) {
    JobStream& it = point.jobs;
    const std::size_t first = it.departures.size();
    pairs_.clear();
    for (std::size_t i = first; i < it.arrivals.size(); ++i) {
      pairs_.emplace_back(it.arrivals[i], it.births[i]);
    }
    const auto start_of = [&](std::size_t run) {
      return run < point.runs.size()
                 ? pairs_.begin() + static_cast<std::ptrdiff_t>(point.runs[run] - first)
                 : pairs_.end();
    };
    for (std::size_t width = 1; width < point.runs.size(); width *= 2) {
      for (std::size_t run = 0; run + width < point.runs.size(); run += 2 * width) {
        std::inplace_merge(start_of(run), start_of(run + width), start_of(run + (2 * width)),
                           [](const auto& a, const auto& b) { return a.first < b.first; });
      }
    }
    for (std::size_t i = first; i < it.arrivals.size(); ++i) {
      std::tie(it.arrivals[i], it.births[i]) = pairs_[i - first];
    }
  }

  void serve(Index place) {
    Point& point = points_[place];
    if (point.runs.size() > 1) {
      merge_inputs(point);
    }
    point.runs.clear();
    JobStream& it = point.jobs;
    const std::size_t first = it.departures.size();
    it.departures.resize(it.arrivals.size());
    it.waits.resize(it.arrivals.size());
    double slowness = 0;  // a router
    if (point.work) {
      point.work->fill(std::span(it.departures).subspan(first));
      slowness = 1 / plan_->places[place].node->speeds.front();
    }
    double free_at = point.free_at;
    for (std::size_t i = first; i < it.arrivals.size(); ++i) {
      const double start = it.arrivals[i] > free_at ? it.arrivals[i] : free_at;
      it.waits[i] = start - it.arrivals[i];
      it.departures[i] = free_at = start + (it.departures[i] * slowness);
    }
    point.free_at = free_at;
  }

  /// If that many services end before `cut`, moves it back to just after the last of them.
  bool reaches(double& cut, std::int64_t completions) {
    const auto for_each_station = [&](auto visit) {
      for (const Point& point : points_) {
        if (point.work) {
          const JobStream& it = point.jobs;
          visit(std::span(it.departures).first(it.end_before(cut)).subspan(it.counted));
        }
      }
    };
    std::int64_t ready = 0;
    for_each_station([&](std::span<const double> ends) { ready += std::ssize(ends); });
    if (ready < completions) {
      return false;
    }
    scratch_.clear();
    for_each_station([&](auto ends) { scratch_.insert(scratch_.end(), ends.begin(), ends.end()); });
    const auto last = scratch_.begin() + completions - 1;
    std::ranges::nth_element(scratch_, last);
    cut = std::nextafter(*last, kNever);
    return true;
  }

  /// Returns how many entries that took.
  std::size_t count_until(double cut) {
    std::size_t entries = 0;
    for (Feed& feed : feeds_) {
      const std::size_t end = feed.jobs.end_before(cut);
      entries += end - std::exchange(feed.jobs.counted, end);
    }
    ledger_.counters.arrived += static_cast<std::int64_t>(entries);
    double latest = now_;
    for (const Index place : order_) {
      JobStream& it = points_[place].jobs;
      const std::size_t end = it.end_before(cut);
      if (end > it.counted) {
        count_departures(place, end);
        latest = std::max(latest, it.departures[end - 1]);
        entries += end - std::exchange(it.counted, end);
      }
    }
    now_ = cut < kNever ? cut : latest;
    return entries;
  }

  void count_departures(Index index, std::size_t end) {
    const Place& place = plan_->places[index];
    const JobStream& it = points_[index].jobs;
    const auto part = [&](const std::vector<double>& column) {
      return std::span(column).first(end).subspan(it.counted);
    };
    const std::span<const double> departures = part(it.departures);
    if (place.station != kNone) {
      Totals& totals = ledger_.places[index];
      totals.finished += static_cast<double>(departures.size());
      totals.response +=
          std::transform_reduce(departures.begin(), departures.end(), part(it.arrivals).begin(),
                                0.0, std::plus{}, std::minus{});
      totals.waiting += std::reduce(part(it.waits).begin(), part(it.waits).end());
      ledger_.counters.completions += std::ssize(departures);
    }
    const auto leaves = [&](Index to) { return plan_->places[to].kind == NodeKind::exit; };
    if (place.next != kNone && !leaves(place.next)) {
      return;
    }
    scratch_.resize(departures.size());
    std::ranges::transform(departures, part(it.births), scratch_.begin(), std::minus{});
    if (place.next == kNone) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < scratch_.size(); ++i) {
        scratch_[kept] = scratch_[i];
        kept += std::size_t{leaves(it.targets[it.counted + i])};
      }
      scratch_.resize(kept);
    }
    ledger_.add_responses(0, scratch_);
    ledger_.counters.finished += std::ssize(scratch_);
  }

  const Plan* plan_;
  std::vector<Index> order_;
  Dice dice_;
  Ledger ledger_;
  std::vector<Feed> feeds_;
  std::vector<Point> points_;  ///< by place
  double now_ = 0;             ///< the ledger has what happened before this
  double horizon_ = 0;
  std::vector<double> scratch_;
  std::vector<std::pair<double, double>> pairs_;
};

}  // namespace

std::unique_ptr<Engine> make_recursion(const Plan& plan, const EngineOptions& options) {
  return std::make_unique<Recursion>(plan, options.seed);
}

}  // namespace tickwise::queueing
