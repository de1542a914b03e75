#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "tickwise/net/attachment.hpp"

namespace tickwise::net {

inline constexpr std::int64_t kMaxQueueSamples = 50'000'000;

/// Samples the queues of some links at every multiple of `interval`.
struct QueueTraceOptions {
  Duration interval;
  /// By default all.
  std::optional<std::vector<LinkId>> links{};
};

/// From `time` on the link has that bandwidth. At zero it has failed.
struct LinkChange {
  Duration time;
  LinkId link;
  Rate bandwidth;
};

struct Options {
  SimulationOptions simulation{};
  std::optional<QueueTraceOptions> queue_trace{};
  std::vector<LinkChange> link_changes{};
};

/// More traffic than a table of flows.
struct OtherClients {
  std::function<void(Simulation&, Network&)> add{};
  Bytes largest_message{};
};

/// A table of flows on a network, which can be run in stages and read in between.
class Run {
 public:
  Run(const Topology& topology, std::vector<Flow> flows, const NetworkModel& model,
      const Options& options = {}, const OtherClients& others = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  /// `keep_going` is given the number of flows finished, and can pause the run as in `RunOptions`.
  StopReason advance(Duration until = Duration::infinite(),
                     const std::function<bool(std::uint64_t finished)>& keep_going = {});

  [[nodiscard]] Result result() const;
  [[nodiscard]] Simulation& simulation() { return simulation_; }

 private:
  void sample_queues();
  [[nodiscard]] Ticks next_change();

  Simulation simulation_;
  Attachment attachment_;
  Duration sample_interval_ = Duration::infinite();
  Ticks next_sample_ = Ticks::never();
  QueueTrace queues_;
  std::vector<LinkChange> changes_;  ///< still to come, the next one last
  std::set<LinkId> failed_;
};

/// Runs the flows until all have finished.
Result simulate(const Topology& topology, std::vector<Flow> flows, const NetworkModel& model,
                const Options& options = {});

}  // namespace tickwise::net
