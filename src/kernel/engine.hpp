#pragma once

#include <cstdint>
#include <deque>

#include "kernel/pacer.hpp"
#include "tickwise/kernel/detail/layout.hpp"
#include "tickwise/kernel/detail/partition.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::detail {

/// Runs the partitions of a layout in conservative windows: with the earliest event anywhere at
/// time t, nothing that is sent can cross partitions before t + lookahead, so all run up to there.
class Engine {
 public:
  /// Builds the entities. If `adaptive`, threads run only while the windows are busy.
  Engine(const Layout& layout, bool adaptive);

  StopReason run(const RunOptions& options);
  bool step();
  Ticks peek();

  [[nodiscard]] Partition& partition(std::uint32_t number) { return partitions_[number]; }
  [[nodiscard]] bool is_calling_host() const { return calling_host_; }
  [[nodiscard]] Ticks now() const;
  [[nodiscard]] std::uint64_t event_count() const;
  [[nodiscard]] int threads_used() const { return threads_used_; }

  /// Throws the failure that ended the simulation, if any, with the entity's name and the time.
  void rethrow_failure() const;

 private:
  class Workload;

  [[nodiscard]] Ticks window_end(const Vote& agreed, Ticks until) const;
  Vote poll_partitions();
  void hand_over(Partition& sender);
  bool call_host();
  [[nodiscard]] const Failure* earliest_failure() const;
  void end_if_failed();
  StopReason run_legs(const RunOptions& options);
  template <class Work>
  auto guarded(Work work);
  Vote run_in_turns(const RunOptions& options);
  Vote run_in_parallel(const RunOptions& options);
  Vote run_share(Partition& partition, Transport& transport, Pacer& pacer, Vote agreed, Ticks until,
                 const std::function<bool(Ticks)>& keep_going) const;

  const Layout& layout_;
  std::deque<Partition> partitions_;
  Pacer pacer_;                     ///< of the caller's thread
  const Failure* fatal_ = nullptr;  ///< set once no earlier failure can turn up
  bool calling_host_ = false;
  bool adaptive_;
  bool parallel_;
  int threads_used_ = 1;
};

}  // namespace tickwise::detail
