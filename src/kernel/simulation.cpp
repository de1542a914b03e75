#include "tickwise/kernel/simulation.hpp"

#include <sched.h>

#include <algorithm>
#include <set>
#include <thread>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "kernel/engine.hpp"
#include "kernel/partitioner.hpp"
#include "kernel/scoped_flag.hpp"

namespace tickwise {
namespace {

using detail::GroupLayout;

constexpr std::uint64_t kMaxEntities = std::uint64_t{1} << 30U;
constexpr std::size_t kMaxListedWaiters = 20;

}  // namespace

std::uint32_t available_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return static_cast<std::uint32_t>(CPU_COUNT(&allowed));
  }
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

struct Simulation::State {
  SimulationOptions options;
  std::optional<Duration> requested_tick;
  std::set<std::string, std::less<>> names;
  detail::Layout layout;
  std::optional<detail::Engine> engine;
  bool running = false;

  /// Marks the simulation as running for a scope, so that a model cannot re-enter it.
  detail::ScopedFlag enter() {
    if (running) {
      refuse("the simulation is already running");
    }
    return detail::ScopedFlag(running);
  }

  /// The engine, for a use that would race with a run.
  detail::Engine& at_rest() {
    if (running && !(engine && engine->is_calling_host())) {
      refuse("during a run, only a host callback may peek or inject");
    }
    return started();
  }

  void require_describable(std::string_view what) const {
    if (engine || running) {
      refuse("{} must be added before the simulation starts", what);
    }
  }

  void require_own(const GroupLayout* group) const {
    if (group == nullptr || group->number >= layout.groups.size() ||
        &layout.groups[group->number] != group) {
      refuse("that entity does not belong to this simulation");
    }
  }

  void fix_time() {
    layout.timebase = Timebase(options.tick.value_or(requested_tick.value_or(1_ns)));
    for (GroupLayout& group : layout.groups) {
      group.minimum_delay = layout.timebase.constant(
          group.declared_delay, formatted(R"(group "{}": the minimum_delay)", group.name));
    }
    for (const detail::LinkLayout& link : layout.links) {
      if (layout.timebase.round(link.delay).count == 0 && link.delay.seconds > 0) {
        std::ignore = layout.timebase.constant(
            link.delay, formatted(R"(a link from "{}": the delay)", layout.name_of(link.from)));
      }
    }
  }

  [[nodiscard]] std::uint32_t partition_limit() const {
    if (options.threads) {
      return static_cast<std::uint32_t>(*options.threads);
    }
    // Each partition adds to the cost of a window, so a small model gets few.
    const auto by_size = static_cast<std::uint32_t>((layout.id_count + layout.links.size()) / 256);
    return std::clamp(by_size, 1U, std::min<std::uint32_t>(available_cores(), kMaxThreads));
  }

  detail::Engine& started() {
    if (!engine) {
      const auto building = enter();
      fix_time();
      std::ranges::stable_sort(layout.links, {}, &detail::LinkLayout::from);
      detail::assign_partitions(layout, partition_limit(), options.placement);
      engine.emplace(layout, !options.threads);
    }
    engine->rethrow_failure();
    return *engine;
  }
};

Simulation::Simulation(SimulationOptions options) : state_(std::make_unique<State>()) {
  require_between(options.threads.value_or(1), 1, kMaxThreads, "threads");
  state_->layout.seed = options.seed;
  state_->layout.timebase = Timebase(options.tick.value_or(1_ns));
  state_->options = std::move(options);
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const GroupLayout& Simulation::add_group(
    std::string name, std::uint64_t count, std::uint32_t message_types, GroupOptions options,
    std::function<std::unique_ptr<detail::EntityStore>()> make_store) {
  state_->require_describable("entities");
  detail::Layout& layout = state_->layout;
  constexpr std::uint64_t kPage = std::uint64_t{1} << detail::kPortPageBits;
  const std::uint64_t ports = (std::min(count, kMaxEntities) + kPage - 1) / kPage * kPage;
  if (count > kMaxEntities - layout.id_count ||
      layout.port_count + (ports * message_types) >= detail::kEnvelopeFlag) {
    refuse(R"(group "{}": {} more entities exceed the limits of a simulation)", name, count);
  }
  if (std::isnan(options.minimum_delay.seconds) || options.minimum_delay.seconds < 0) {
    refuse(R"(group "{}": minimum_delay must not be negative or NaN, got {})", name,
           to_string(options.minimum_delay));
  }
  if (!state_->names.insert(name).second) {
    refuse(R"(group "{}" exists already; names select random streams, so each must be unique)",
           name);
  }
  layout.groups.push_back({.name = std::move(name),
                           .size = static_cast<std::uint32_t>(count),
                           .number = static_cast<std::uint32_t>(layout.groups.size()),
                           .first_id = layout.id_count,
                           .first_port = layout.port_count,
                           .ports_per_message = static_cast<detail::Port>(ports),
                           .declared_delay = options.minimum_delay,
                           .calls_host = options.calls_host,
                           .make_store = std::move(make_store)});
  layout.id_count += static_cast<std::uint32_t>(count);
  layout.port_count += static_cast<detail::Port>(ports * message_types);
  return layout.groups.back();
}

void Simulation::add_link(const detail::LinkLayout& link) {
  state_->require_describable("links");
  state_->require_own(link.to.group);
  detail::Layout& layout = state_->layout;
  require_between(static_cast<std::uint32_t>(link.from), 1, layout.id_count - 1,
                  "the id of a link's sender");
  if (std::isnan(link.delay.seconds) || link.delay.seconds < 0) {
    refuse(R"(a link from "{}": the delay must not be negative or NaN, got {})",
           layout.name_of(link.from), to_string(link.delay));
  }
  layout.links.push_back(link);
}

void Simulation::request_tick(Duration tick) {
  require_positive(tick.seconds, "a requested tick");
  const Duration fixed = state_->layout.timebase.tick();
  if (state_->engine && !state_->options.tick && tick < fixed) {
    refuse("the tick was fixed at {} when the simulation started; to get {}, pass tick=",
           to_string(fixed), to_string(tick));
  }
  state_->requested_tick = std::min(tick, state_->requested_tick.value_or(tick));
}

Seed Simulation::seed() const { return state_->layout.seed; }

StopReason Simulation::run(const RunOptions& options) {
  detail::Engine& engine = state_->started();
  const auto running = state_->enter();
  if (options.until < now()) {
    refuse("cannot run until {}: the time is already {}",
           to_string(timebase().duration(options.until)), to_string(timebase().duration(now())));
  }
  return engine.run(options);
}

StopReason Simulation::run_to_completion(const RunOptions& options) {
  const StopReason reason = run(options);
  const std::vector<Waiter> stuck = reason == StopReason::idle ? waiting() : std::vector<Waiter>{};
  if (stuck.empty()) {
    return reason;
  }
  std::string message = formatted("deadlock at {}:", to_string(timebase().duration(now())));
  for (const Waiter& waiter : std::span(stuck).first(std::min(stuck.size(), kMaxListedWaiters))) {
    message += formatted("\n  {} waits for {}", waiter.entity, waiter.waiting_for);
  }
  if (stuck.size() > kMaxListedWaiters) {
    message += formatted("\n  and {} more", stuck.size() - kMaxListedWaiters);
  }
  throw DeadlockError(message);
}

bool Simulation::step() {
  detail::Engine& engine = state_->started();
  const auto running = state_->enter();
  return engine.step();
}

Ticks Simulation::peek() { return state_->at_rest().peek(); }

void Simulation::inject_event(const detail::Destination& to, detail::Event event) {
  detail::Engine& engine = state_->at_rest();
  state_->require_own(to.group);
  if (event.time < now()) {
    refuse("cannot inject at {}: the time is already {}",
           to_string(timebase().duration(event.time)), to_string(timebase().duration(now())));
  }
  if (event.time != Ticks::never()) {
    const detail::Place place = state_->layout.place(*to.group, to.index);
    event.port = to.inbox + place.slot;
    engine.partition(place.partition).inject(event);
  }
}

void* Simulation::find_entity(const GroupLayout& group, std::uint32_t index) {
  detail::Engine& engine = state_->started();
  state_->require_own(&group);
  const detail::Place place = state_->layout.place(group, index);
  return engine.partition(place.partition).store(group).entity(place.slot);
}

const Timebase& Simulation::timebase() {
  state_->started();
  return state_->layout.timebase;
}

std::vector<Waiter> Simulation::waiting() {
  detail::Engine& engine = state_->started();
  const detail::Layout& layout = state_->layout;
  std::vector<Waiter> waiters;
  for (const GroupLayout& group : layout.groups) {
    for (std::uint32_t index = 0; index < group.size; ++index) {
      const detail::Place place = layout.place(group, index);
      std::string reason = engine.partition(place.partition).store(group).waiting_for(place.slot);
      if (!reason.empty()) {
        waiters.push_back({layout.name_of(group.id(index)), std::move(reason)});
      }
    }
  }
  return waiters;
}

Ticks Simulation::now() const { return state_->engine ? state_->engine->now() : Ticks{}; }

std::uint64_t Simulation::event_count() const {
  return state_->engine ? state_->engine->event_count() : 0;
}

int Simulation::threads_used() const { return state_->engine ? state_->engine->threads_used() : 1; }

}  // namespace tickwise
