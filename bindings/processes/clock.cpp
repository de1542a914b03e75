#include "processes/clock.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "processes/names.hpp"

namespace tickwise::bindings {
namespace {

/// NumPy's time differences convert to floats too, but lose their unit.
bool is_plain_number(py::handle value) {
  return PyNumber_Check(value.ptr()) != 0 && !py::isinstance<py::str>(value) &&
         std::string_view(Py_TYPE(value.ptr())->tp_name) != "numpy.timedelta64";
}

}  // namespace

/// Adding in ticks keeps a start of 0.1 and a delay of 0.2 from showing as 0.30000000000000004.
double Clock::reading(Ticks time) const {
  if (time.count == 0) {
    return origin_;
  }
  if (origin_ == 0 || time == Ticks::never()) {
    return timebase()->duration(time).seconds;
  }
  const long double rate = timebase()->ticks_per_second();
  return static_cast<double>((std::round(origin_ * rate) + static_cast<long double>(time.count)) /
                             rate);
}

double Clock::seconds_of(py::handle delay) const {
  double seconds = 0;
  if (PyFloat_CheckExact(delay.ptr())) [[likely]] {
    seconds = PyFloat_AS_DOUBLE(delay.ptr());
  } else if (PyLong_Check(delay.ptr()) || is_plain_number(delay)) {
    seconds = py::float_(borrow(delay));
  } else {
    const py::handle read =
        py::isinstance<py::str>(delay) ? imports().delay_in_text : imports().delay_in;
    seconds = py::float_(own(PyObject_CallOneArg(read.ptr(), delay.ptr())));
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
Ticks Clock::round_lost(double delay, LostDelays& lost) const {
  const std::uint32_t since = lost.resumes - lost.last_at;
  lost.repeats = delay == lost.last && since <= 1 ? lost.repeats + since : 0;
  lost.last = delay;
  lost.last_at = lost.resumes;
  return lost.repeats < 2 ? Ticks{lost.repeats} : timebase()->constant({delay}, "a repeated delay");
}

/// It is a tick away at least, or a loop of runs towards one time could never end.
Ticks Clock::end_of_run(double until) const {
  return std::max(timebase()->round({std::max(until - origin_, 0.0)}), ticks() + Ticks{1});
}

}  // namespace tickwise::bindings
