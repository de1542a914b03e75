#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "queueing/ledger.hpp"

namespace tickwise::queueing {

/// A run stops at whichever comes first. Events at `time` itself are left.
struct Goal {
  std::int64_t completions = std::numeric_limits<std::int64_t>::max();
  double time = kNever;
};

enum class Stop : std::uint8_t {
  reached,
  paused,   ///< after some milliseconds of work. Where it pauses changes nothing.
  idle,     ///< nothing more will ever happen, and the goal has no time
  overfull  ///< it holds over `kMaxJobs`
};

struct EngineOptions {
  Seed seed;
  bool records = false;
  bool moves = false;  ///< see `Ledger::moves`
  Duration tick{};     ///< for the kernel
};

/// One replication of a network, whose plan must outlive it.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  virtual Stop advance(const Goal& goal) = 0;
  /// What has happened since the last call.
  virtual Batch close_batch() = 0;
  virtual Ledger& ledger() = 0;
  [[nodiscard]] virtual double now() const = 0;
};

/// An engine that follows single jobs.
class JobEngine : public Engine {
 public:
  /// Runs one event. Returns false if there is none.
  virtual bool step() = 0;
  virtual void add_records(Result& result, std::uint32_t replication) const = 0;
};

/// The places, each after all that lead to it. Those in or after a loop are missing.
std::vector<Index> in_flow_order(const Plan& plan);
/// Why the waiting-time recursion does not apply, if it does not.
std::optional<std::string> recursion_obstacle(const Plan& plan);
std::unique_ptr<Engine> make_recursion(const Plan& plan, const EngineOptions& options);

/// Whether the sampler applies and beats the kernel, which it does with one phase to a service.
bool suits_sampler(const Plan& plan);
std::unique_ptr<JobEngine> make_sampler(const Plan& plan, const EngineOptions& options);

/// A tick that is `fineness` times the shortest mean in the model, or coarser to reach `horizon`.
Duration tick_for(const Plan& plan, double fineness, double horizon);
std::unique_ptr<JobEngine> make_kernel_engine(const Plan& plan, const EngineOptions& options);

}  // namespace tickwise::queueing
