#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tickwise/collectives/schedule.hpp"
#include "tickwise/net/simulate.hpp"

namespace tickwise::collectives {

struct Job {
  std::shared_ptr<const Schedule> schedule;
  /// The host of each rank. If empty, the job is placed on hosts that no other job has.
  std::vector<net::HostId> hosts{};
};

enum class Placement : std::uint8_t { linear, random };

struct ReplayOptions {
  Placement placement = Placement::linear;
  std::int64_t ranks_per_host = 1;
  std::vector<net::Flow> background{};
  net::Options network{};
  /// A replay of more steps than this keeps no timeline.
  std::uint64_t timeline_limit = 200'000;
};

struct RankReport {
  std::uint32_t job = 0;
  std::uint32_t rank = 0;
  net::HostId host;
  double finish = 0;  ///< seconds; NaN if the run was stopped before
};

/// A receive starts when it is posted. `end` is NaN if the run was stopped before.
struct StepReport {
  std::uint32_t job = 0;
  std::uint32_t rank = 0;
  Step::Kind kind{};
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  Bytes size;
  double start = 0;
  double end = 0;
};

struct UnreceivedMessage {
  std::uint32_t job = 0;
  std::uint32_t source = 0;
  std::uint32_t destination = 0;
  std::uint32_t tag = 0;
  Bytes size;
};

struct Result {
  /// When the last rank finished; NaN if one has not.
  Duration makespan;
  std::vector<RankReport> ranks;
  /// By job, rank and start.
  std::optional<std::vector<StepReport>> timeline;
  std::vector<UnreceivedMessage> unreceived;
  std::uint64_t messages = 0;
  /// The links, and the background flows.
  net::Result network;
};

/// Jobs on a network, which can be run in stages and read in between.
class Replay {
 public:
  /// Without a topology, which only LogGP can do without, there are just enough hosts.
  Replay(std::vector<Job> jobs, const std::optional<net::Topology>& topology,
         const net::NetworkModel& model, ReplayOptions options = {});
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  /// `keep_going` is given about the number of steps done, and can pause the run. If nothing is
  /// left to happen while a rank waits, this throws a `DeadlockError`.
  StopReason advance(Duration until = Duration::infinite(),
                     const std::function<bool(std::uint64_t steps)>& keep_going = {});

  [[nodiscard]] Result result() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

/// Runs one job to its end.
Result replay(std::shared_ptr<const Schedule> schedule,
              const std::optional<net::Topology>& topology, const net::NetworkModel& model,
              ReplayOptions options = {});

/// Writes a timeline in the Chrome trace format, with rows for each rank.
void write_trace(std::ostream& out, std::span<const StepReport> timeline);

}  // namespace tickwise::collectives
