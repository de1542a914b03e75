#include "processes/event.hpp"

#include <structmember.h>

#include <algorithm>
#include <utility>

namespace tickwise::bindings {
namespace {

/// What a callback is: a process or a condition that waits, or else plain.
EventKind kind_of(py::handle callback) {
  const PyEvent* const waiter = event_in(callback);
  return waiter == nullptr ? EventKind::plain : waiter->kind;
}

bool is_stale(py::handle callback) {
  return kind_of(callback) == EventKind::condition && as<PyCondition>(callback).is_detached;
}

void purge_stale_callbacks(PyEvent& event) {
  event.stale_callbacks = 0;
  const py::object list = event.callbacks;
  py::list kept;
  for (const py::handle callback : list) {
    if (!is_stale(callback)) {
      kept.append(callback);
    }
  }
  checked(PyList_SetSlice(list.ptr(), 0, PY_SSIZE_T_MAX, kept.ptr()));
}

py::object callback_list(PyEvent& event) {
  if (!event.has_list || !event.callbacks) {
    py::list list;
    if (event.callbacks) {
      list.append(event.callbacks);
    }
    event.callbacks = std::move(list);
    event.has_list = true;
  }
  return event.callbacks;
}

void notify(Runtime& runtime, py::handle callback, PyEvent& event) {
  const EventKind kind = kind_of(callback);
  if (kind == EventKind::process) {
    resume(runtime, as<PyProcess>(callback), event);
  } else if (kind == EventKind::condition) {
    check_condition(as<PyCondition>(callback), event);
  } else {
    own(PyObject_CallOneArg(callback.ptr(), handle_of(event).ptr()));
  }
}

/// An error or a pause leaves the rest of the callbacks for later.
void notify_each(Runtime& runtime, py::handle list, PyEvent& event) {
  Py_ssize_t next = 0;
  const auto keep_the_rest = [&] {
    if (next < PyList_GET_SIZE(list.ptr())) {
      event.callbacks = own(PyList_GetSlice(list.ptr(), next, PY_SSIZE_T_MAX));
      event.has_list = true;
      event.processed = false;
      runtime.finish_later(event);
    }
  };
  try {
    while (next < PyList_GET_SIZE(list.ptr()) && !runtime.is_paused()) {
      notify(runtime, borrow(PyList_GET_ITEM(list.ptr(), next++)), event);
    }
  } catch (...) {
    keep_the_rest();
    throw;
  }
  keep_the_rest();
}

// What Python sees.

py::object get_callbacks(PyEvent& event) {
  if (event.processed) {
    return py::none();
  }
  if (event.has_list && event.callbacks && event.stale_callbacks > 0) {
    purge_stale_callbacks(event);
  }
  return callback_list(event);
}

void set_callbacks(PyEvent& event, py::handle list) {
  if (!list.is_none() && !py::isinstance<py::list>(list)) {
    raise(imports().input_error, "callbacks must be a list or None, got %.80R", list.ptr());
  }
  event.processed = list.is_none();
  event.has_list = !list.is_none();
  event.callbacks = list.is_none() ? py::object() : borrow(list);
}

void set_simulation(PyEvent& event, py::handle simulation) {
  event.simulation = require_simulation(simulation);
}

py::object get_value(PyEvent& event) {
  if (!event.value) {
    raise(PyExc_AttributeError, "Value of %R is not yet available", &event.head);
  }
  return event.value;
}

py::object get_raw_value(PyEvent& event) {
  return event.value ? event.value : borrow(imports().pending);
}

void set_raw_value(PyEvent& event, py::handle value) {
  event.value = value.is(imports().pending) ? py::object() : borrow(value);
}

py::object is_ok(PyEvent& event) {
  get_value(event);
  return py::bool_(!event.failed);
}

void set_ok(PyEvent& event, py::handle ok) { event.failed = !is_true(ok); }
py::object is_triggered(PyEvent& event) { return py::bool_(static_cast<bool>(event.value)); }
py::object is_processed(PyEvent& event) { return py::bool_(event.processed); }
py::object is_defused(PyEvent& event) { return py::bool_(event.defused); }
void set_defused(PyEvent& event, py::handle defused) { event.defused = is_true(defused); }

py::object succeed(PyEvent& event, const Call& call) {
  const auto [value] = call.bind("succeed", 0, {"value"});
  settle(event, value ? value : Py_None);
  return borrow(handle_of(event));
}

py::object fail(PyEvent& event, const Call& call) {
  const auto [exception] = call.bind("fail", 1, {"exception"});
  if (!event.value && !PyExceptionInstance_Check(exception.ptr())) {
    raise(PyExc_TypeError, "%.80S is not an exception.", exception.ptr());
  }
  settle(event, exception, true);
  return borrow(handle_of(event));
}

py::object trigger(PyEvent& event, const Call& call) {
  PyEvent& source = require_event(call.bind("trigger", 1, {"event"})[0], "the source");
  settle(event, get_value(source), source.failed);
  return py::none();
}

py::object summary(PyEvent& event) { return imports().summarize(handle_of(event)); }

PyObject* represent(PyObject* event) {
  return guarded([&] {
    return own(
        PyUnicode_FromFormat("<%S object at %p>", py::handle(event).attr("_desc")().ptr(), event));
  });
}

template <py::handle Imports::* Evaluate>
PyObject* combine_with(PyObject* left, PyObject* right) {
  return guarded([&] { return combine(left, right, imports().*Evaluate); });
}

}  // namespace

PyEvent& require_event(py::handle object, const char* what) {
  PyEvent* const event = event_in(object);
  if (event == nullptr) [[unlikely]] {
    raise(imports().input_error, "%s must be an event, got %.80R", what, object.ptr());
  }
  return *event;
}

void initialize_event(PyEvent& event, const Call& call) {
  set_simulation(event, call.bind("Event", 1, {"env"})[0]);
}

void initialize_timeout(PyEventWith& timeout, const Call& call) {
  const auto [simulation, delay, value] = call.bind("timeout", 1, {"env", "delay", "value"});
  set_simulation(timeout, simulation);
  Runtime& runtime = runtime_of(simulation);
  const double seconds = delay ? runtime.clock().seconds_of(delay) : 0;
  timeout.detail = delay ? borrow(delay) : py::int_(0);
  timeout.value = value ? borrow(value) : py::none();
  runtime.schedule(timeout, kNormal, seconds);
}

void settle(PyEvent& event, py::handle value, bool failed) {
  if (event.value) [[unlikely]] {
    raise(imports().process_error, "%R has already been triggered", &event.head);
  }
  Runtime& runtime = runtime_of(event.simulation);
  event.value = borrow(value);
  event.failed = failed;
  runtime.schedule(event);
}

void add_callback(PyEvent& event, py::handle callback) {
  if (!event.callbacks) [[likely]] {
    event.callbacks = borrow(callback);
    event.has_list = false;
  } else {
    checked(PyList_Append(callback_list(event).ptr(), callback.ptr()));
  }
}

void remove_callback(PyEvent& event, py::handle callback) {
  event.was_left = true;
  if (event.callbacks.is(callback)) {
    event.callbacks = {};
  } else if (event.has_list && event.callbacks) {
    PyObject* const list = event.callbacks.ptr();
    const std::span items(PySequence_Fast_ITEMS(list), py::len(list));
    const Py_ssize_t position = std::ranges::find(items, callback.ptr()) - items.begin();
    checked(PyList_SetSlice(list, position, position + 1, nullptr));
  }
}

/// Searching a long list for each condition would be quadratic, so those leave in batches.
void drop_condition(PyEvent& event, py::handle condition) {
  constexpr Py_ssize_t kShortList = 16;
  if (!event.has_list || !event.callbacks || PyList_GET_SIZE(event.callbacks.ptr()) <= kShortList) {
    remove_callback(event, condition);
  } else if (++event.stale_callbacks > PyList_GET_SIZE(event.callbacks.ptr()) / 2) {
    purge_stale_callbacks(event);
  }
}

bool is_abandoned(const PyEvent& event) {
  return event.was_left && (!event.callbacks || (event.has_list && py::len(event.callbacks) == 0));
}

void process_event(Runtime& runtime, PyEvent& event) {
  if (event.kind > EventKind::process) {
    try {
      if (event.kind == EventKind::claim) {
        follow_claim(event);
      } else if (event.kind == EventKind::condition) {
        conclude_condition(static_cast<PyCondition&>(event));
      } else {
        deliver_interruption(runtime, static_cast<PyEventWith&>(event));
      }
    } catch (...) {
      runtime.finish_later(event);
      throw;
    }
  }
  run_callbacks(runtime, event);
}

void run_callbacks(Runtime& runtime, PyEvent& event) {
  const py::object callbacks = std::move(event.callbacks);
  const bool has_list = event.has_list;
  event.has_list = false;
  event.processed = true;
  if (callbacks && has_list) {
    notify_each(runtime, callbacks, event);
  } else if (callbacks) {
    notify(runtime, callbacks, event);
  }
  if (event.failed && !event.defused && event.processed) [[unlikely]] {
    raise_failure(event);
  }
}

void raise_failure(PyEvent& event) {
  const py::object error = imports().annotated(handle_of(event));
  py::set_error(py::type::handle_of(error), error);
  throw py::error_already_set();
}

void add_event_types(py::module_& module) {
  static std::array offsets{
      PyMemberDef{"__dictoffset__", T_PYSSIZET, offsetof(PyEvent, dictionary), READONLY, nullptr},
      PyMemberDef{"__weaklistoffset__", T_PYSSIZET, offsetof(PyEvent, weak_references), READONLY,
                  nullptr},
      PyMemberDef{}};
  types.event = add_type<&initialize_event>(
      module,
      {.name = "tickwise.events.Event",
       .doc = "Something that may happen. A process yields it to wait for it.",
       .methods = {method<&succeed>("succeed", "Trigger it with a value, and return it."),
                   method<&fail>("fail", "Trigger it with an exception, and return it."),
                   method<&trigger>("trigger", "Trigger it with the outcome of another event."),
                   method<&summary>("_desc")},
       .properties =
           {property<&get_field<&PyEvent::simulation>, &set_simulation>("env"),
            property<&get_callbacks, &set_callbacks>("callbacks", "A list; None once processed."),
            property<&is_triggered>("triggered", "Whether it has its outcome."),
            property<&is_processed>("processed", "Whether its callbacks have run."),
            property<&is_ok>("ok", "Whether it succeeded."),
            property<&is_defused, &set_defused>("defused", "Whether its failure is handled."),
            property<&get_value>("value", "Its value, or its exception."),
            property<&get_raw_value, &set_raw_value>("_value"),
            property<&is_ok, &set_ok>("_ok"),
            property<&is_defused, &set_defused>("_defused"),
            {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, nullptr, nullptr}},
       .slots = {{Py_tp_members, offsets.data()},
                 slot(Py_tp_repr, represent),
                 slot(Py_nb_and, combine_with<&Imports::all_events>),
                 slot(Py_nb_or, combine_with<&Imports::any_events>)}});
  types.timeout = add_type<&initialize_timeout>(
      module, {.name = "tickwise.events.Timeout",
               .doc = "An event that is processed after a delay.",
               .base = types.event,
               .properties = {field<&PyEventWith::detail>("_delay")}});
}

}  // namespace tickwise::bindings
