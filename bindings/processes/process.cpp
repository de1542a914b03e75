#include <string>
#include <utility>

#include "processes/event.hpp"

namespace tickwise::bindings {
namespace {

PyProcess& require_process(py::handle object) {
  if (!has_type(object, types.process) || !as<PyProcess>(object).generator) {
    raise(imports().input_error, "%.80R is not a process", object.ptr());
  }
  return as<PyProcess>(object);
}

py::object name_of(PyProcess& process) {
  return process.name ? process.name
                      : py::getattr(get_field<&PyProcess::generator>(process), "__name__",
                                    py::str("process"));
}

py::object waiting_for(PyProcess& process) {
  return process.target ? imports().describe(process.target) : py::none();
}

std::string utf8(py::handle text) {
  return py::bytes(py::str(text).attr("encode")("utf-8", "replace"));
}

/// Each process that waits for a failed event gets a copy of the exception, so that its traceback
/// shows its own way there and not the others'.
py::object exception_for(PyEvent& failed) {
  failed.defused = true;
  py::object original = get_field<&PyEvent::value>(failed);
  if (failed.kind == EventKind::interruption || !PyExceptionInstance_Check(original.ptr())) {
    return original;
  }
  try {
    py::object copy = py::type::handle_of(original)(*original.attr("args"));
    if (PyExceptionInstance_Check(copy.ptr())) {
      PyException_SetCause(copy.ptr(), original.release().ptr());
      return copy;
    }
  } catch (const py::error_already_set&) {  // NOLINT(bugprone-empty-catch): it cannot be copied
  }
  return original;
}

/// Runs the generator to its next yield. `result` is what it yielded, returned or raised.
PySendResult advance(PyProcess& process, PyEvent& cause, py::object& result) {
  PyObject* yielded = nullptr;
  PySendResult status = PYGEN_NEXT;
  if (!cause.failed) [[likely]] {
    status =
        PyIter_Send(process.generator.ptr(), get_field<&PyEvent::value>(cause).ptr(), &yielded);
  } else {
    yielded = PyObject_CallMethodOneArg(process.generator.ptr(), imports().names.throw_.ptr(),
                                        exception_for(cause).ptr());
  }
  result = py::reinterpret_steal<py::object>(yielded);
  if (yielded != nullptr) [[likely]] {
    return status;
  }
  PyObject* type = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &yielded, &traceback);
  PyErr_NormalizeException(&type, &yielded, &traceback);
  result = own(yielded);
  const bool returned = PyErr_GivenExceptionMatches(own(type).ptr(), PyExc_StopIteration) != 0;
  if (traceback != nullptr) {
    PyException_SetTraceback(yielded, own(traceback).ptr());
  }
  if (returned) {
    result = result.attr("value");
  }
  return returned ? PYGEN_RETURN : PYGEN_ERROR;
}

void finish(Runtime& runtime, PyProcess& process, py::object outcome, bool failed) {
  process.target = {};
  process.value = std::move(outcome);
  process.failed = failed;
  runtime.remove_process(process);
  if (runtime.timeline() != nullptr) [[unlikely]] {
    runtime.timeline()->end_process(process.number, runtime.ticks());
  }
  runtime.schedule(process);
  if (failed && py::isinstance(process.value, PyExc_KeyboardInterrupt)) [[unlikely]] {
    process.defused = true;  // it comes out now, and not again when the run resumes
    raise_failure(process);
  }
}

void begin(PyEvent& start, PyProcess& process) {
  start.simulation = process.simulation;
  start.value = py::none();
  add_callback(start, handle_of(process));
  runtime_of(start.simulation).schedule(start, kUrgent);
}

void initialize_start(PyEvent& start, const Call& call) {
  begin(start, require_process(call.bind("Initialize", 2, {"env", "process"})[1]));
}

void initialize_interruption(PyEventWith& interruption, const Call& call) {
  const auto [target, cause] = call.bind("interrupt", 1, {"process", "cause"});
  PyProcess& process = require_process(target);
  Runtime& runtime = runtime_of(process.simulation);
  if (process.value) {
    raise(imports().process_error, "%R has terminated and cannot be interrupted.", target.ptr());
  }
  if (&process == runtime.active) {
    raise(imports().process_error, "%R is not allowed to interrupt itself.", target.ptr());
  }
  auto& type = as<PyTypeObject>(imports().interrupt);  // its __init__ would add nothing
  interruption.value =
      own(type.tp_new(&type, own(PyTuple_Pack(1, cause ? cause.ptr() : Py_None)).ptr(), nullptr));
  interruption.kind = EventKind::interruption;
  interruption.simulation = process.simulation;
  interruption.failed = interruption.defused = true;
  interruption.detail = borrow(target);
  runtime.schedule(interruption, kUrgent);
}

py::object interrupt(PyObject& process, const Call& call) {
  make_for<&Types::interruption, &initialize_interruption>(process, call);
  return py::none();
}

py::object is_alive(PyProcess& process) { return py::bool_(!process.value); }
py::object number_of(PyProcess& process) { return py::int_(process.number); }

/// Makes a process the active one for a scope.
class Activation {
 public:
  Activation(Runtime& runtime, PyProcess& process)
      : runtime_(runtime), before_(std::exchange(runtime.active, &process)) {}
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation() { runtime_.active = before_; }

 private:
  Runtime& runtime_;
  PyProcess* before_;
};

}  // namespace

void initialize_process(PyProcess& process, const Call& call) {
  const auto [simulation, generator, name] = call.bind("process", 2, {"env", "generator", "name"});
  if (process.generator) {
    raise(imports().process_error, "%R has been started already", &process.head);
  }
  if (!PyGen_CheckExact(generator.ptr()) && !py::hasattr(generator, imports().names.throw_)) {
    raise(imports().input_error, "%.80S is not a generator; call a function that has a yield in it",
          generator.ptr());
  }
  process.simulation = require_simulation(simulation);
  Runtime& runtime = runtime_of(simulation);
  process.kind = EventKind::process;
  process.generator = borrow(generator);
  if (name && !name.is_none()) {
    process.name = borrow(name);
  }
  runtime.add_process(process);
  if (runtime.timeline() != nullptr) [[unlikely]] {
    runtime.timeline()->add_process(process.number, utf8(name_of(process)));
  }
  const auto start = allocate<PyEvent>(types.initialize);
  process.target = start.object;
  begin(*start, process);
}

void resume(Runtime& runtime, PyProcess& process, PyEvent& cause) {
  if (process.value || !process.generator) [[unlikely]] {
    return;
  }
  const Activation activation(runtime, process);
  ++process.lost.resumes;
  py::object last;  // keeps `happened` alive
  for (PyEvent* happened = &cause;;) {
    py::object result;
    if (const PySendResult status = advance(process, *happened, result); status != PYGEN_NEXT) {
      finish(runtime, process, std::move(result), status == PYGEN_ERROR);
      return;
    }
    happened = event_in(result);
    if (happened == nullptr || !happened->simulation.is(process.simulation)) [[unlikely]] {
      process.target = {};
      raise(imports().process_error, "%S",
            imports().invalid_yield(process.generator, result).ptr());
    }
    if (!happened->processed) [[likely]] {
      add_callback(*happened, handle_of(process));
      process.target = std::move(result);
      break;
    }
    last = std::move(result);
  }
  if (runtime.timeline() != nullptr && !runtime.timeline()->is_full()) [[unlikely]] {
    runtime.timeline()->set_state(process.number, runtime.ticks(), utf8(waiting_for(process)));
  }
}

void deliver_interruption(Runtime& runtime, PyEventWith& interruption) {
  const py::object target = get_field<&PyEventWith::detail>(interruption);
  PyProcess& process = require_process(target);
  if (process.target) {
    remove_callback(as<PyEvent>(process.target), target);
  }
  resume(runtime, process, interruption);
}

void add_process_types(py::module_& module) {
  types.process = add_type<&initialize_process>(
      module,
      {.name = "tickwise.events.Process",
       .doc =
           "A generator that waits for the events that it yields. It is the event of its own end.",
       .base = types.event,
       .methods = {method<&interrupt>("interrupt", "Raise Interrupt(cause) where it waits.")},
       .properties = {
           property<&get_field<&PyProcess::target>>("target", "The event that it waits for."),
           property<&name_of, &set_field<&PyProcess::name>>("name"),
           property<&is_alive>("is_alive"),
           property<&waiting_for>("waiting_for", "Its target, in words."),
           property<&get_field<&PyProcess::generator>>("_generator"),
           property<&number_of>("_number")}});
  types.initialize = add_type<&initialize_start>(
      module,
      {.name = "tickwise.events.Initialize", .doc = "Starts a process.", .base = types.event});
  types.interruption = add_type<&initialize_interruption>(
      module, {.name = "tickwise.events.Interruption",
               .doc = "Interrupts a process.",
               .base = types.event,
               .properties = {property<&get_field<&PyEventWith::detail>>("process")}});
}

}  // namespace tickwise::bindings
