#include "processes/runtime.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "kernel/scoped_flag.hpp"
#include "processes/event.hpp"

namespace tickwise::bindings {
namespace {

/// NumPy's time differences convert to floats too, but lose their unit.
bool is_plain_number(py::handle value) {
  return PyNumber_Check(value.ptr()) != 0 && !py::isinstance<py::str>(value) &&
         std::string_view(Py_TYPE(value.ptr())->tp_name) != "numpy.timedelta64";
}

}  // namespace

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
    : origin_(options.origin),
      timeline_(options.timeline ? std::make_unique<Timeline>("processes") : nullptr),
      simulation_({.seed = options.seed, .tick = options.tick}) {
  const auto build = [this](Context<Entity>& context) {
    context_ = std::make_unique<Context<Entity>>(context);
    return Entity{this};
  };
  simulation_.add<Entity>("processes", 1, build, {.calls_host = true});
}

/// Adding in ticks keeps a start of 0.1 and a delay of 0.2 from showing as 0.30000000000000004.
double Runtime::reading(Ticks ticks) const {
  if (ticks.count == 0) {
    return origin_;
  }
  if (origin_ == 0 || ticks == Ticks::never()) {
    return timebase()->duration(ticks).seconds;
  }
  const long double rate = timebase()->ticks_per_second();
  return static_cast<double>((std::round(origin_ * rate) + static_cast<long double>(ticks.count)) /
                             rate);
}

double Runtime::seconds_of(py::handle delay) const {
  double seconds = 0;
  if (PyFloat_CheckExact(delay.ptr())) [[likely]] {
    seconds = PyFloat_AS_DOUBLE(delay.ptr());
  } else if (PyLong_Check(delay.ptr()) || is_plain_number(delay)) {
    seconds = py::float_(borrow(delay));
  } else {
    seconds = imports().seconds(delay, "a delay").cast<double>();
  }
  if (seconds >= 0) [[likely]] {
    return seconds;
  }
  // `deadline - now` is a little below zero when the clock was rounded up to that very deadline.
  if (ticks().count > 0 &&
      -seconds <= timebase()->tick().seconds + (std::abs(reading(ticks())) * 0x1p-52)) {
    return 0;
  }
  raise(imports().input_error,
        seconds < 0 ? "Negative delay %S" : "a delay must be a number, got %S", delay.ptr());
}

/// A process that keeps waiting for one delay that rounds to zero would never move the clock. The
/// second time it gets a tick, which ends a wait for `deadline - now`. The third shows a constant.
Ticks Runtime::round(double delay) const {
  const Ticks ticks = timebase()->delay({delay});
  if (active == nullptr || ticks.count > 0) [[likely]] {
    return ticks;
  }
  const bool repeats = delay == active->lost_delay && active->resumes - active->lost_at <= 1;
  active->lost_delays = repeats ? active->lost_delays + (active->resumes - active->lost_at) : 0;
  active->lost_delay = delay;
  active->lost_at = active->resumes;
  return active->lost_delays < 2 ? Ticks{active->lost_delays}
                                 : timebase()->constant({delay}, "a repeated delay");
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
  Entry entry{borrow(handle_of(event)), {}, priority, serial_++};
  if (!context_) [[unlikely]] {
    slots_.push_back(std::move(entry));
    early_delays_.push_back(delay);
    return;
  }
  place(std::move(entry), delay);
}

inline void Runtime::place(Entry entry, double delay) {
  if (delay == 0) {
    post(std::move(entry), {});
  } else if (const auto room = static_cast<double>((Ticks::never() - context_->now()).count);
             delay * timebase()->ticks_per_second() < room) [[likely]] {
    post(std::move(entry), round(delay));
  } else if (!std::isinf(delay)) {
    distant_.add(std::move(entry.event), timebase()->duration(ticks()) + Duration{delay});
  }
}

inline void Runtime::post(Entry entry, Ticks delay) {
  if (free_slots_.empty()) [[unlikely]] {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const Fire message{free_slots_.back()};
  const bool is_urgent = entry.priority == kUrgent && delay.count == 0;
  if (is_urgent) {
    context_->schedule_urgent(message);
  } else {
    context_->schedule(message, delay);
  }
  entry.time = context_->now() + delay;
  if (is_ranked_ || (entry.priority != kNormal && !is_urgent)) [[unlikely]] {
    rank(std::move(entry));
  } else {
    free_slots_.pop_back();
    slots_[message.slot] = std::move(entry);
  }
}

void Runtime::rank(Entry entry) {
  rank_all();
  ranked_.push_back(std::move(entry));
  std::ranges::push_heap(ranked_, &Entry::is_after);
}

void Runtime::rank_all() {
  if (!std::exchange(is_ranked_, true)) {
    for (Entry& slot : slots_) {
      if (slot.event) {
        ranked_.push_back(std::move(slot));
      }
    }
    std::ranges::make_heap(ranked_, &Entry::is_after);
    free_slots_.assign(1, 0);
    slots_.resize(1);
  }
}

void Runtime::start() {
  require_access();
  if (context_) {
    return;
  }
  simulation_.timebase();
  std::vector<Entry> early = std::exchange(slots_, {});
  const std::vector<double> delays = std::exchange(early_delays_, {});
  std::exception_ptr first_error;
  for (std::size_t i = 0; i < early.size(); ++i) {
    try {
      place(std::move(early[i]), delays[i]);
    } catch (const Error&) {
      first_error = first_error ? first_error : std::current_exception();
    }
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

void Runtime::fire(Fire message) noexcept {
  try {
    py::object event;
    if (is_ranked_) [[unlikely]] {
      std::ranges::pop_heap(ranked_, &Entry::is_after);
      event = std::move(ranked_.back().event);
      ranked_.pop_back();
    } else {
      event = std::move(slots_[message.slot].event);
      free_slots_.push_back(message.slot);
    }
    if (event) [[likely]] {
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
    // A time that is ahead must move the clock, or a loop of runs towards it would never end.
    const Ticks end = timebase()->round({std::max(until - origin_, 0.0)});
    stop_ = {{}, std::max(end, ticks() + Ticks{1}), kUrgent, serial_};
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
    const bool is_early = !ranked_.empty() && stop_.is_after(ranked_.front());
    return !(is_early && simulation_.step());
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
  return reading(unfinished_ ? ticks() : context_->peek());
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
  Timeline::write(out, {&only, 1}, context_ ? *timebase() : Timebase(), ticks(), {origin_});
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

std::size_t Runtime::scheduled_count() const {
  return slots_.size() - free_slots_.size() + ranked_.size();
}

py::tuple Runtime::scheduled(std::size_t position) {
  start();
  rank_all();
  const Entry entry = ranked_.at(position);
  return py::make_tuple(reading(entry.time), entry.priority, entry.serial, entry.event);
}

std::size_t Runtime::add_hook(py::object hook) {
  hooks_.push_back(std::move(hook));
  return hooks_.size() - 1;
}

}  // namespace tickwise::bindings
