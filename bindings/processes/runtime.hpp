#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "processes/c_api.hpp"
#include "processes/clock.hpp"
#include "processes/distant_events.hpp"
#include "processes/pending_events.hpp"
#include "tickwise/kernel/simulation.hpp"
#include "tickwise/kernel/timeline.hpp"

namespace tickwise::bindings {

struct PyEvent;
struct PyProcess;

/// SimPy's two usual priorities, which are the kernel's urgent lane and its other two.
inline constexpr std::int64_t kUrgent = 0;
inline constexpr std::int64_t kNormal = 1;

struct RuntimeOptions {
  double origin = 0;  ///< what the clock shows at tick zero
  Seed seed;
  std::optional<Duration> tick;
  bool timeline = false;
};

/// The kernel's side of a Python simulation: one entity, whose messages are the Python events.
/// Python's errors pause the run and come out of it, and the simulation can go on afterwards.
class Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() = default;

  // For events.

  /// `delay` is in seconds, and not negative.
  void schedule(PyEvent& event, std::int64_t priority = kNormal, double delay = 0);
  /// `schedule`, but never through an override of the method of that name.
  void enqueue(PyEvent& event, std::int64_t priority, double delay);

  [[nodiscard]] Clock& clock() { return clock_; }
  [[nodiscard]] Ticks ticks() const { return clock_.ticks(); }
  [[nodiscard]] const Timebase* timebase() const { return clock_.timebase(); }
  [[nodiscard]] Timeline* timeline() const { return timeline_.get(); }

  void add_process(PyProcess& process);
  void remove_process(PyProcess& process);
  /// Has the callbacks that `event` has left run before anything else.
  void finish_later(PyEvent& event);

  // For running.

  /// Fixes the tick, and hands the kernel the events scheduled so far.
  void start();
  /// Sets the reading of the clock at which a run ends.
  void aim_at(double until);
  /// Runs for about 20 ms. Returns whether there is no more to do.
  bool advance();
  /// Returns false if there was no event.
  bool step();
  double peek();
  /// From within a callback, ends `advance` or `step` after it.
  void pause();
  [[nodiscard]] bool is_paused() const { return paused_; }
  /// Ends the warm-up of all resources.
  void reset_statistics();
  void write_timeline(std::ostream& out);

  [[nodiscard]] py::list processes() const;
  [[nodiscard]] std::size_t scheduled_count() const { return early_.size() + pending_.size(); }
  /// An entry of the heap of pending events, as (time, priority, serial number, event).
  py::tuple scheduled(std::size_t position);

  // For components, whose entities share this one's thread.

  [[nodiscard]] Simulation& simulation() { return simulation_; }
  /// Keeps a callable where the garbage collector can see it, and returns its number.
  std::size_t add_hook(py::object hook);
  /// Calls a hook from an entity. `expected_calls` must have been above zero as the run began.
  template <class... Arguments>
  void call_hook(std::size_t number, Arguments... arguments) noexcept {
    try {
      borrow(hooks_.at(number))(arguments...);
    } catch (...) {
      fail();
    }
  }
  /// Throws if another thread is running the simulation without Python's lock.
  void require_access() const {
    if (unlocked_) [[unlikely]] {
      refuse_access();
    }
  }

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    pending_.for_each_reference(visit);
    visit_each(early_, [](auto& it) -> py::object& { return it.first.event; }, visit);
    visit_each(processes_, std::identity{}, visit);
    visit_each(hooks_, std::identity{}, visit);
    visit(unfinished_);
    distant_.for_each_reference(visit);
  }

  PyObject* owner = nullptr;  ///< the Python simulation, which accounts for our references
  PyProcess* active = nullptr;
  bool schedule_is_overridden = false;
  std::uint64_t expected_calls = 0;
  /// Resources follow these at their next use.
  std::uint32_t resets = 0;
  Ticks last_reset;

 private:
  struct Fire {
    std::uint32_t slot;
  };

  struct Entity {
    using Inbox = Messages<Fire>;
    Runtime* runtime;

    void receive(const EntityContext& /*context*/, Fire message) const { runtime->fire(message); }
  };

  void post(PendingEvent&& entry, double delay);
  void fire(Fire message) noexcept;
  void prefetch_upcoming() const;
  void fail() noexcept;
  bool finish_unfinished();
  /// Returns whether it reached `end`. Python's lock is released if no Python code can be called.
  bool run_slice(Ticks end);
  template <class Work>
  auto drive(Work work);
  [[noreturn]] static void refuse_access();

  std::unique_ptr<Context<Entity>> context_;  ///< once the simulation has started
  Clock clock_;
  PendingEvents pending_;
  std::uint64_t serial_ = 0;
  PendingEvent stop_;  ///< where the present run ends, in the order of events
  Ticks prefetched_at_;
  bool running_ = false;
  bool paused_ = false;
  bool unlocked_ = false;
  std::vector<std::pair<PendingEvent, double>> early_;  ///< with their delays, before the start
  std::vector<py::object> processes_;
  std::uint64_t started_processes_ = 0;
  std::vector<py::object> hooks_;
  py::object unfinished_;
  DistantEvents distant_;
  std::exception_ptr error_;
  std::unique_ptr<Timeline> timeline_;
  Simulation simulation_;
};

/// The base of Python's `Simulation`.
struct PySimulation {
  PyObject head;
  std::shared_ptr<Runtime> runtime;

  template <class Visitor>
  void for_each_reference(Visitor visit) const {
    if (runtime) {
      runtime->for_each_reference(visit);
    }
  }

  void destroy() {
    if (runtime) {
      runtime->owner = nullptr;
    }
    runtime.reset();
  }
};

[[noreturn]] void refuse_uninitialized();

/// `simulation` is null or one of ours.
inline Runtime& runtime_of(py::handle simulation) {
  if (!simulation || !as<PySimulation>(simulation).runtime) [[unlikely]] {
    refuse_uninitialized();
  }
  Runtime& runtime = *as<PySimulation>(simulation).runtime;
  runtime.require_access();
  return runtime;
}

/// Returns `object`, which must be a simulation.
py::object require_simulation(py::handle object);

}  // namespace tickwise::bindings
