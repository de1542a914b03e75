#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "tickwise/kernel/environment.hpp"
#include "tickwise/queueing/network.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// A station and an open class, from `Attachment::entrance`.
enum class Entrance : std::uint32_t {};

/// Sends a job in. It follows its class's routing until it leaves or is lost.
struct Visit {
  Entrance entrance;
  EntityId visitor;
  std::uint32_t ticket;
};

/// Tells the visitor that the job with that ticket is out.
struct Departure {
  std::uint32_t ticket = 0;
  bool lost = false;
  Duration response_time;
};

struct AttachOptions {
  /// Each network of a simulation needs its own.
  std::string name = "queueing";
  /// The result leaves out the time before this.
  Duration warm_up{};
  bool records = false;
};

/// The stations of a network in a simulation, which must not move while this exists.
class Attachment {
 public:
  Attachment(Simulation& simulation, const Network& network, const AttachOptions& options = {});

  /// Links an entity to the stations, for `Visit` and `Departure`. It then shares their thread.
  template <class Entity>
  void admit(EntityRef<Entity> visitor) {
    admit(visitor, Address<Departure>(visitor));
  }

  [[nodiscard]] Entrance entrance(const std::string& station, const std::string& job_class) const;
  /// The figures so far. Call it between runs.
  [[nodiscard]] Result result() const;

 private:
  struct State;

  void admit(EntityId visitor, Address<Departure> address);

  Simulation* simulation_;
  std::shared_ptr<State> state_;
};

inline Attachment attach(Simulation& simulation, const Network& network,
                         const AttachOptions& options = {}) {
  return {simulation, network, options};
}

class Visiting;

/// The visits of one entity that have not ended.
struct OpenVisits {
  std::optional<Link<Visit>> link;
  std::uint32_t next_ticket = 0;
  std::unordered_map<std::uint32_t, Visiting*> by_ticket;

  void end(const Departure& departure);
};

/// Happens when the job is out. The job goes on whether or not anyone waits for that.
class Visiting final : public Waitable {
 public:
  Visiting(Scheduler& scheduler, OpenVisits& visits, Entrance entrance);
  ~Visiting();

  [[nodiscard]] Departure outcome() const { return departure_; }
  [[nodiscard]] std::string describe() const override { return "a visit to a station"; }

 private:
  friend struct OpenVisits;

  OpenVisits* visits_;
  Departure departure_;
};

/// Adds `visit` to `Environment` or a class like it. Pass the entity to `Attachment::admit`.
template <class Base = Environment<>>
class Visitor : public Base {
 public:
  using Inbox = Base::Inbox::template With<Departure>;
  using Base::Base;

  Visiting visit(Entrance entrance) { return {*this, visits_, entrance}; }

  // For the kernel.

  using Base::receive;
  void receive(const EntityContext& /*context*/, const Departure& it) { visits_.end(it); }

 private:
  OpenVisits visits_;
};

}  // namespace tickwise::queueing
