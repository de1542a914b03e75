#include "processes/runtime.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernel/scoped_flag.hpp"
#include "processes/event.hpp"
#include "tickwise/core/prefetch.hpp"

namespace tickwise::bindings {

void refuse_uninitialized() {
  raise(imports().process_error,
        "this object is not set up; a subclass must call super().__init__");
}

py::object require_simulation(py::handle object) {
  if (!has_type(object, types.simulation)) [[unlikely]] {
    raise(imports().input_error, "the first argument must be a Simulation, got %.80R",
          object.ptr());
  }
  return borrow(object);
}

void Runtime::refuse_access() {
  raise(imports().process_error, "the simulation is running on another thread");
}

Runtime::Runtime(const RuntimeOptions& options)
    : clock_(options.origin),
      timeline_(options.timeline ? std::make_unique<Timeline>("processes") : nullptr),
      simulation_({.seed = options.seed, .tick = options.tick}) {
  const auto build = [this](Context<Entity>& context) {
    context_ = std::make_unique<Context<Entity>>(context);
    clock_.start(*context_);
    return Entity{this};
  };
  simulation_.add<Entity>("processes", 1, build, {.calls_host = true});
}

void Runtime::schedule(PyEvent& event, std::int64_t priority, double delay) {
  if (schedule_is_overridden) [[unlikely]] {
    call_method(owner, imports().names.schedule, handle_of(event), py::int_(priority),
                py::float_(delay));
  } else {
    enqueue(event, priority, delay);
  }
}

void Runtime::enqueue(PyEvent& event, std::int64_t priority, double delay) {
  PendingEvent entry{borrow(handle_of(event)), {}, priority, serial_++};
  if (context_) [[likely]] {
    post(std::move(entry), delay);
  } else {
    early_.emplace_back(std::move(entry), delay);
  }
}

inline void Runtime::post(PendingEvent&& entry, double delay) {
  if (delay != 0 && !clock_.can_reach(delay)) [[unlikely]] {
    if (!std::isinf(delay)) {
      distant_.add(std::move(entry.event), timebase()->duration(ticks()) + Duration{delay});
    }
    return;
  }
  const Ticks length =
      delay == 0 ? Ticks{} : clock_.round(delay, active != nullptr ? &active->lost : nullptr);
  const Fire message{pending_.next_slot()};
  if (entry.priority == kUrgent && length.count == 0) {
    context_->schedule_urgent(message);
  } else {
    context_->schedule(message, length);
    if (entry.priority != kNormal) [[unlikely]] {
      pending_.rank();
    }
  }
  entry.time = context_->now() + length;
  pending_.add(std::move(entry));
}

void Runtime::start() {
  require_access();
  if (context_) {
    return;
  }
  simulation_.timebase();
  std::exception_ptr first_error;
  for (auto& [entry, delay] : std::exchange(early_, {})) {
    try {
      post(std::move(entry), delay);
    } catch (const Error&) {
      first_error = first_error ? first_error : std::current_exception();
    }
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

/// With many processes, each step from a slot to its event, its process and its generator misses
/// the caches. Each is fetched two events before the next step reads it.
void Runtime::prefetch_upcoming() const {
  const auto slot = [this](std::ptrdiff_t distance) {
    const auto message = context_->upcoming<Fire>(distance);
    return message ? pending_.in_slot(message->slot) : nullptr;
  };
  const auto event = [&](std::ptrdiff_t distance) {
    const PendingEvent* const entry = slot(distance);
    return entry != nullptr ? reinterpret_cast<const PyEvent*>(entry->event.ptr()) : nullptr;
  };
  const auto waiter = [&](std::ptrdiff_t distance) {
    const PyEvent* const awaited = event(distance);
    return awaited != nullptr ? awaited->callbacks.ptr() : nullptr;
  };
  const auto fetch = [](const void* object, std::size_t bytes) {
    if (object != nullptr) {
      prefetch(object, bytes);
    }
  };
  fetch(slot(6), 1);
  fetch(event(4), 128);
  fetch(waiter(2), 128);
  if (PyObject* const next = waiter(0); next != nullptr && Py_IS_TYPE(next, types.process)) {
    fetch(as<PyProcess>(next).generator.ptr(), 256);
  }
}

void Runtime::fire(Fire message) noexcept {
  constexpr std::size_t kFitsInCache = 4096;
  if (pending_.size() > kFitsInCache && std::exchange(prefetched_at_, ticks()) != ticks()) {
    prefetch_upcoming();
  }
  try {
    if (const py::object event = pending_.take(message.slot)) [[likely]] {
      process_event(*this, as<PyEvent>(event));
    }
    if (paused_) [[unlikely]] {
      context_->pause_run();
    }
  } catch (...) {
    fail();
  }
}

void Runtime::fail() noexcept {
  error_ = std::current_exception();
  context_->pause_run();
}

void Runtime::finish_later(PyEvent& event) { unfinished_ = borrow(handle_of(event)); }

bool Runtime::finish_unfinished() {
  const py::object event = std::move(unfinished_);
  if (event) {
    run_callbacks(*this, as<PyEvent>(event));
  }
  return static_cast<bool>(event);
}

template <class Work>
auto Runtime::drive(Work work) {
  if (running_) {
    raise(imports().process_error, "the simulation is already running");
  }
  start();
  const detail::ScopedFlag running(running_);
  paused_ = false;
  const auto result = work();
  if (error_) {
    std::rethrow_exception(std::exchange(error_, {}));
  }
  return result;
}

void Runtime::aim_at(double until) {
  drive([&] {
    stop_ = {{}, clock_.end_of_run(until), kUrgent, serial_};
    return true;
  });
}

bool Runtime::advance() {
  return drive([&] {
    finish_unfinished();
    if (paused_ || !run_slice(std::max(stop_.time, ticks()))) {
      return false;
    }
    if (stop_.time == Ticks::never()) {
      distant_.require_none(*timebase());
    }
    // In SimPy a run ends at an urgent event, so events of a still higher priority come first.
    const PendingEvent* const first = pending_.in_heap(0);
    return first == nullptr || !stop_.is_after(*first) || !simulation_.step();
  });
}

bool Runtime::run_slice(Ticks end) {
  const RunOptions options{.until = end, .keep_going = [](Ticks /*reached*/) { return false; }};
  if (scheduled_count() > 0 || expected_calls > 0) {
    return simulation_.run(options) != StopReason::paused;
  }
  const detail::ScopedFlag unlocked(unlocked_);
  const py::gil_scoped_release release;
  return simulation_.run(options) != StopReason::paused;
}

bool Runtime::step() {
  return drive([&] {
    const bool stepped = finish_unfinished() || simulation_.step();
    if (!stepped) {
      distant_.require_none(*timebase());
    }
    return stepped;
  });
}

double Runtime::peek() {
  start();
  return clock_.reading(unfinished_ ? ticks() : context_->peek());
}

void Runtime::pause() { paused_ = running_; }

void Runtime::reset_statistics() {
  require_access();
  last_reset = ticks();
  ++resets;
}

void Runtime::write_timeline(std::ostream& out) {
  require_access();
  const Timeline* const only = timeline();
  Timeline::write(out, {&only, 1}, context_ ? *timebase() : Timebase(), ticks(), {clock_.origin()});
}

void Runtime::add_process(PyProcess& process) {
  process.position = processes_.size();
  process.number = ++started_processes_;
  processes_.push_back(borrow(handle_of(process)));
}

void Runtime::remove_process(PyProcess& process) {
  const std::size_t position = process.position;
  if (position < processes_.size() && processes_[position].is(handle_of(process)) &&
      processes_.back()) {
    as<PyProcess>(processes_.back()).position = position;
    std::swap(processes_[position], processes_.back());
    processes_.pop_back();
  }
}

py::list Runtime::processes() const {
  py::list list;
  for (const py::object& process : processes_) {
    if (process) {
      list.append(process);
    }
  }
  return list;
}

py::tuple Runtime::scheduled(std::size_t position) {
  start();
  pending_.rank();
  const PendingEvent* const found = pending_.in_heap(position);
  if (found == nullptr) {
    throw py::index_error();
  }
  const PendingEvent entry = *found;
  return py::make_tuple(clock_.reading(entry.time), entry.priority, entry.serial, entry.event);
}

std::size_t Runtime::add_hook(py::object hook) {
  hooks_.push_back(std::move(hook));
  return hooks_.size() - 1;
}

}  // namespace tickwise::bindings
