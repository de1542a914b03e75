#include "tickwise/collectives/replay.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "collectives/rank_host.hpp"
#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise::collectives {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kMostListed = 20;

net::Topology no_topology(std::span<const Job> jobs, const net::NetworkModel& model,
                          const ReplayOptions& options) {
  if (dynamic_cast<const net::LogGPModel*>(&model) == nullptr) {
    refuse("only LogGP can do without a topology");
  }
  return net::hosts_alone(hosts_needed(jobs, options));
}

}  // namespace

struct Replay::State {
  State(std::vector<Job>& jobs, const net::Topology& topology, const net::NetworkModel& model,
        ReplayOptions& options)
      : stage{.jobs = jobs,
              .seating = Seating(jobs, topology.host_count(), options),
              .timeline_limit = options.timeline_limit},
        has_link_changes(!options.network.link_changes.empty()),
        run(topology, std::move(options.background), model, options.network, ranks_as_clients()) {}

  net::OtherClients ranks_as_clients() {
    Bytes largest;
    for (const Job& job : stage.jobs) {
      const Schedule::Extent extent = job.schedule->extent();
      largest.count = std::max(largest.count, extent.largest_message);
      stage.most_nics = std::max(stage.most_nics, extent.nics);
    }
    const auto add = [this](Simulation& simulation, net::Network& network) {
      stage.loggp = net::loggp_state_of(network);
      hosts = simulation.add<RankHost>(
          "ranks", network.topology().host_count(),
          [this](Context<RankHost>& context) { return RankHost(context, stage); },
          {.minimum_delay = stage.loggp ? stage.loggp->minimum_delay : Duration::infinite()});
      stage.client = network.add_client([&](net::HostId host) { return hosts[host.index]; });
    };
    return {add, largest};
  }

  template <class Visit>
  void for_each_rank(Visit visit) {
    for (std::uint32_t job = 0; job < stage.jobs.size(); ++job) {
      std::uint32_t rank = 0;
      for (const Seating::Seat& seat : stage.seating.seats(job)) {
        visit(RankReport{job, rank++, seat.host},
              run.simulation().entity(hosts[seat.host.index]).rank(seat.number));
      }
    }
  }

  [[nodiscard]] std::string name_of(std::uint32_t job, std::uint32_t rank) const {
    return stage.jobs.size() == 1 ? formatted("rank {}", rank)
                                  : formatted("job {} rank {}", job, rank);
  }

  void require_no_deadlock() {
    std::string lines;
    std::size_t stuck = 0;
    std::vector<UnreceivedMessage> unreceived;
    for_each_rank([&](const RankReport& who, const Rank& rank) {
      rank.list_unreceived(unreceived);
      if (!rank.is_done() && ++stuck <= kMostListed) {
        lines += formatted("\n  {} waits for {}", name_of(who.job, who.rank), rank.waiting_for());
      }
    });
    if (stuck == 0) {
      return;
    }
    if (stuck > kMostListed) {
      lines += formatted("\n  and {} more ranks wait", stuck - kMostListed);
    }
    const auto key = [](const auto& it) {
      return std::tie(it.job, it.destination, it.source, it.tag);
    };
    unreceived.erase(std::ranges::unique(unreceived, {}, key).begin(), unreceived.end());
    for (const auto& it : std::span(unreceived).first(std::min(unreceived.size(), kMostListed))) {
      lines += formatted("\n  {} has not received a message from rank {} with tag {}",
                         name_of(it.job, it.destination), it.source, it.tag);
    }
    Simulation& simulation = run.simulation();
    throw DeadlockError(formatted("deadlock at {}{}:{}",
                                  to_string(simulation.timebase().duration(simulation.now())),
                                  has_link_changes ? ", perhaps behind a failed link" : "", lines));
  }

  Stage stage;
  bool has_link_changes;
  Ticks horizon;  ///< how far the run has come
  Group<RankHost> hosts;
  net::Run run;
};

Replay::Replay(std::vector<Job> jobs, const std::optional<net::Topology>& topology,
               const net::NetworkModel& model, ReplayOptions options)
    : state_(std::make_unique<State>(jobs, topology ? *topology : no_topology(jobs, model, options),
                                     model, options)) {}

Replay::~Replay() = default;

StopReason Replay::advance(Duration until, const std::function<bool(std::uint64_t)>& keep_going) {
  const StopReason reason = state_->run.advance(until, [&](std::uint64_t /*flows*/) {
    return !keep_going || keep_going(state_->stage.steps_done.load(std::memory_order_relaxed));
  });
  Simulation& simulation = state_->run.simulation();
  state_->horizon = simulation.now();
  if (reason == StopReason::idle) {
    state_->horizon = std::min(simulation.timebase().round(until), Ticks::never() - Ticks{1});
    state_->require_no_deadlock();
  }
  return reason;
}

Result Replay::result() const {
  Result result;
  result.network = state_->run.result();
  if (state_->stage.steps_recorded <= state_->stage.timeline_limit) {
    result.timeline.emplace();
  }
  const Timebase& timebase = state_->run.simulation().timebase();
  // A rank knows when its last step will end as that begins.
  const Ticks horizon = state_->horizon;
  const auto seconds_if_past = [&](Ticks time) {
    return time <= horizon ? timebase.duration(time).seconds : kUnknown;
  };
  Ticks last;
  state_->for_each_rank([&](RankReport report, const Rank& rank) {
    const Ticks finish = rank.is_done() ? rank.finish() : Ticks::never();
    last = std::max(last, finish);
    report.finish = seconds_if_past(finish);
    result.ranks.push_back(report);
    result.messages += rank.messages_sent();
    rank.list_unreceived(result.unreceived);
    if (result.timeline) {
      for (StepReport step : rank.timeline()) {
        step.end = step.end <= timebase.duration(horizon).seconds ? step.end : kUnknown;
        result.timeline->push_back(step);
      }
    }
  });
  result.makespan = {seconds_if_past(last)};
  return result;
}

Result replay(std::shared_ptr<const Schedule> schedule,
              const std::optional<net::Topology>& topology, const net::NetworkModel& model,
              ReplayOptions options) {
  Replay run({{std::move(schedule)}}, topology, model, std::move(options));
  run.advance();
  return run.result();
}

}  // namespace tickwise::collectives
