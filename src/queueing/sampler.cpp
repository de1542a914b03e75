// Samples the Markov chain of a network directly, with no list of events.

#include "queueing/job_flow.hpp"
#include "queueing/markov_servers.hpp"

namespace tickwise::queueing {
namespace {

class Sampler final : public JobEngine {
 public:
  Sampler(const Plan& plan, const EngineOptions& options)
      : flow_(plan, options), stream_(options.seed, "queueing chain") {
    flow_.place_initial_jobs();
  }

  Stop advance(const Goal& goal) override { return run(goal, kStepsBetweenPauses); }
  bool step() override { return run({}, 1) != Stop::idle; }

  Batch close_batch() override { return flow_.close_batch(/*final=*/true); }
  Ledger& ledger() override { return flow_.accounts.ledger; }
  [[nodiscard]] double now() const override { return flow_.queues.floor.now; }
  void add_records(Result& result, std::uint32_t replication) const override {
    flow_.accounts.add_records(result, replication);
  }

 private:
  static constexpr int kStepsBetweenPauses = 16'384;

  Stop run(const Goal& goal, int steps) {
    Floor& floor = flow_.queues.floor;
    MarkovServers& servers = flow_.queues.servers;
    const Counters& counters = ledger().counters;
    double horizon = std::min(goal.time, flow_.sources.next_time());
    for (int left = steps; counters.completions < goal.completions; --left) {
      if (left == 0) {
        return pause(steps, flow_.is_overfull() ? Stop::overfull : Stop::paused);
      }
      // Arrivals keep their own times. When one comes first, the draw is dropped: it has no memory.
      const double next = floor.now + (stream_.exponential() * servers.mean_gap());
      if (next < horizon) {
        floor.now = next;
        fire(servers.pick(stream_));
      } else if (horizon < goal.time) {
        floor.now = std::max(floor.now, horizon);
        flow_.admit_arrivals();
        if (flow_.is_overfull()) {
          return Stop::overfull;
        }
        horizon = std::min(goal.time, flow_.sources.next_time());
      } else if (horizon < kNever) {
        floor.now = horizon;
        break;
      } else {
        return pause(kStepsBetweenPauses, Stop::idle);
      }
    }
    return Stop::reached;
  }

  /// Some stations may be in deadlock while others go on, so that is checked now and then.
  Stop pause(int steps, Stop stop) {
    unchecked_steps_ += steps;
    if (stop == Stop::idle || unchecked_steps_ >= 64 * kStepsBetweenPauses) {
      unchecked_steps_ = 0;
      flow_.require_no_deadlock();
    }
    return stop;
  }

  [[gnu::always_inline]] void fire(MarkovServers::Stage& stage) {
    if (stage.phase == kNone) [[unlikely]] {
      flow_.abandon(pick_impatient(flow_.queues, stage, stream_));
    } else if (const JobId id = flow_.queues.servers.advance(stage, stream_); id != kNone) {
      flow_.finish_service(id, stage.place);
    }
  }

  JobFlow<MarkovServers> flow_;
  RandomStream stream_;

  int unchecked_steps_ = 0;
};

}  // namespace

bool suits_sampler(const Plan& plan) {
  const auto is_quick = [](const Place& it) {
    return it.service == nullptr || (it.service->is_exponential() && it.patience == nullptr);
  };
  // A step looks at every class of a station.
  const auto is_narrow = [](const StationPlan& it) { return it.place_count <= 16; };
  return !sampler_obstacle(plan) && std::ranges::all_of(plan.places, is_quick) &&
         std::ranges::all_of(plan.stations, is_narrow);
}

std::unique_ptr<JobEngine> make_sampler(const Plan& plan, const EngineOptions& options) {
  return std::make_unique<Sampler>(plan, options);
}

}  // namespace tickwise::queueing
