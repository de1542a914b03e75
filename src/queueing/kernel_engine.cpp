// Runs a network alone on the kernel.

#include <cmath>

#include "queueing/timed_network.hpp"

namespace tickwise::queueing {
namespace {

class KernelEngine final : public JobEngine {
 public:
  KernelEngine(const Plan& plan, const EngineOptions& options)
      : simulation_({.seed = options.seed, .tick = options.tick, .threads = 1}),
        network_(
            TimedNetwork::add_to(simulation_, plan, "queueing", options, {.calls_host = true})) {
    network_->hooks.on_goal = [this] { network_->context().pause_run(); };
    unwrapped([&] { return simulation_.peek(); });
  }

  Stop advance(const Goal& goal) override {
    if (ledger().counters.completions >= goal.completions) {
      return Stop::reached;
    }
    network_->goal = goal.completions;
    const Ticks end = simulation_.timebase().round({goal.time});
    const StopReason reason = unwrapped([&] {
      return simulation_.run({.until = end, .keep_going = [](Ticks /*reached*/) { return false; }});
    });
    if (network_->flow().is_overfull()) {
      return Stop::overfull;
    }
    if (ledger().counters.completions >= goal.completions) {
      return Stop::reached;
    }
    if (reason != StopReason::paused && end != Ticks::never()) {
      network_->flow().queues.floor.now = simulation_.timebase().duration(end).seconds;
      return Stop::reached;
    }
    network_->flow().require_no_deadlock();
    return reason == StopReason::paused ? Stop::paused : Stop::idle;
  }

  bool step() override {
    if (unwrapped([&] { return simulation_.step(); })) {
      return true;
    }
    network_->flow().require_no_deadlock();
    return false;
  }

  Batch close_batch() override { return network_->flow().close_batch(/*final=*/true); }
  Ledger& ledger() override { return network_->flow().accounts.ledger; }
  [[nodiscard]] double now() const override { return network_->flow().queues.floor.now; }
  void add_records(Result& result, std::uint32_t replication) const override {
    network_->flow().accounts.add_records(result, replication);
  }

 private:
  /// No code of the user's runs here, so an error is not a `ModelError`.
  template <class Work>
  static std::invoke_result_t<Work> unwrapped(Work work) {
    try {
      return work();
    } catch (const ModelError& error) {
      std::rethrow_if_nested(error);
      throw;
    }
  }

  Simulation simulation_;
  std::shared_ptr<TimedNetwork> network_;
};

}  // namespace

Duration tick_for(const Plan& plan, double fineness, double horizon) {
  double shortest = kNever;
  double longest = 0;
  const auto note = [&](double time) {
    shortest = time > 0 ? std::min(shortest, time) : shortest;
    longest = std::max(longest, time);
  };
  for (const Place& place : plan.places) {
    if (place.service != nullptr) {
      note(place.mean_service / std::ranges::max(place.node->load_speeds));
      note(place.patience == nullptr ? 0 : place.patience->mean());
    }
  }
  for (const SourcePlan& source : plan.sources) {
    const std::optional<Schedule>& pace = source.arrivals->pace;
    note(pace ? 1 / std::ranges::max(pace->values()) : source.arrivals->gaps.mean());
  }
  if (longest == 0) {
    return 1_ns;
  }
  // With no horizon, the clock should reach a billion of the longest times.
  const double reaching = std::min(horizon, 1e9 * longest) * 0x1p-58;
  const double tick = std::clamp(reaching, shortest * fineness, shortest * 1e-2);
  return {std::pow(10.0, std::max(-18.0, std::floor(std::log10(tick))))};
}

std::unique_ptr<JobEngine> make_kernel_engine(const Plan& plan, const EngineOptions& options) {
  return std::make_unique<KernelEngine>(plan, options);
}

}  // namespace tickwise::queueing
