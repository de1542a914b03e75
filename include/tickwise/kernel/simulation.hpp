#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "tickwise/core/error.hpp"
#include "tickwise/core/random.hpp"
#include "tickwise/core/time.hpp"
#include "tickwise/kernel/address.hpp"
#include "tickwise/kernel/context.hpp"
#include "tickwise/kernel/detail/typed_store.hpp"

namespace tickwise {

inline constexpr int kMaxThreads = 256;

/// The cores that this thread may run on.
std::uint32_t available_cores();

struct SimulationOptions {
  Seed seed{};
  /// By default the finest that a component requests, or else 1 ns.
  std::optional<Duration> tick{};
  /// By default all available cores, for as long as the windows are busy enough to gain.
  std::optional<int> threads{};
  /// Replaces the automatic partitioning. Its result is taken modulo the number of threads.
  std::function<std::uint32_t(EntityId)> placement{};
};

struct GroupOptions {
  /// Lets the members send by address, with at least this delay. Zero means one thread.
  Duration minimum_delay = Duration::infinite();
  /// Lets the members use `call_host`, and keeps the whole simulation on the caller's thread.
  bool calls_host = false;
};

struct RunOptions {
  /// Events before this time run, and then the clock is set to it.
  Ticks until = Ticks::never();
  /// Called on the caller's thread about every 20 ms. To return false, or to throw, pauses the run.
  std::function<bool(Ticks reached)> keep_going{};
  /// Return after the first tick at which an entity calls the host.
  bool stop_at_host_call = false;
};

enum class StopReason : std::uint8_t { idle, limit, paused, host_call };

/// An entity whose `waiting_for()` is not empty.
struct Waiter {
  std::string entity;
  std::string waiting_for;
};

/// Entities that exchange messages in simulated time. Describe the model with `add` and `connect`,
/// then run it. The first call from the second section onwards starts it: the tick is fixed, the
/// description is partitioned, and the entities are built.
class Simulation {
 public:
  explicit Simulation(SimulationOptions options = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  // Describing.

  /// Adds `count` entities under a unique name. `factory` builds each when the simulation starts.
  template <class Entity>
  Group<Entity> add(std::string name, std::uint64_t count,
                    std::type_identity_t<Factory<Entity>> factory, GroupOptions options = {}) {
    using Store = detail::TypedStore<Entity>;
    auto shared = std::make_shared<const Factory<Entity>>(std::move(factory));
    return Group<Entity>(add_group(std::move(name), count, Entity::Inbox::kCount, options,
                                   [shared] { return std::make_unique<Store>(shared); }));
  }

  /// Adds entities that are constructed from their context alone.
  template <class Entity>
  Group<Entity> add(std::string name, std::uint64_t count, GroupOptions options = {}) {
    const auto construct = [](Context<Entity>& context) { return Entity(context); };
    return add<Entity>(std::move(name), count, construct, options);
  }

  /// Adds a one-way link. Entities joined by a delay of zero share a partition.
  template <Message M>
  void connect(EntityId from, Address<M> to, Duration delay) {
    add_link({.from = from, .to = to.destination, .message = &typeid(M), .delay = delay});
  }

  /// A component's wish for a tick this fine. The `tick` option overrides it.
  void request_tick(Duration tick);
  [[nodiscard]] Seed seed() const;

  // Running.

  StopReason run(const RunOptions& options = {});
  StopReason run(Duration until) { return run({.until = timebase().round(until)}); }
  /// Like `run`, but if it falls idle while an entity waits, throws a `DeadlockError`.
  StopReason run_to_completion(const RunOptions& options = {});
  /// Runs one event on the caller's thread. Returns false if there was none.
  bool step();
  /// The time of the next event, or `never`.
  Ticks peek();

  /// Sends a message from outside, between runs or from a host callback.
  template <Message M>
  void inject(std::type_identity_t<Address<M>> to, const M& message, Ticks time) {
    detail::Event event{};
    event.fill(time, detail::kHost, 0, message);
    inject_event(to.destination, event);
  }

  // Reading, between runs.

  template <class Entity>
  Entity& entity(EntityRef<Entity> ref) {
    return *static_cast<Entity*>(find_entity(*ref.group, ref.index));
  }

  const Timebase& timebase();
  std::vector<Waiter> waiting();
  [[nodiscard]] Ticks now() const;
  [[nodiscard]] std::uint64_t event_count() const;
  /// The most threads that have run at once.
  [[nodiscard]] int threads_used() const;

 private:
  struct State;

  const detail::GroupLayout& add_group(
      std::string name, std::uint64_t count, std::uint32_t message_types, GroupOptions options,
      std::function<std::unique_ptr<detail::EntityStore>()> make_store);
  void add_link(const detail::LinkLayout& link);
  void inject_event(const detail::Destination& to, detail::Event event);
  void* find_entity(const detail::GroupLayout& group, std::uint32_t index);

  std::unique_ptr<State> state_;
};

}  // namespace tickwise
