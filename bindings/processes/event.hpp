#pragma once

#include <cstdint>

#include "processes/names.hpp"
#include "processes/runtime.hpp"

namespace tickwise::bindings {

/// What an event does when it is processed, ahead of its callbacks.
enum class EventKind : std::uint8_t { plain, process, interruption, condition, claim };

/// An event is pending until it has a value, then triggered, and processed once its callbacks run.
struct PyEvent {
  PyObject head;
  py::object dictionary;
  PyObject* weak_references;
  py::object simulation;
  py::object value;
  /// Most events have one callback, which is kept here without a list. A waiting process or
  /// condition stands for itself.
  py::object callbacks;
  std::uint32_t stale_callbacks;  ///< conditions in the list that no longer care
  EventKind kind;
  bool has_list : 1;
  bool failed : 1;
  bool defused : 1;
  bool processed : 1;
  bool was_left : 1;  ///< by a process or a condition that waited for it

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    visit(dictionary);
    visit(simulation);
    visit(value);
    visit(callbacks);
  }
};

struct PyProcess : PyEvent {
  py::object generator;
  py::object target;
  py::object name;
  std::size_t position;  ///< in the runtime's list
  std::uint64_t number;
  LostDelays lost;

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    PyEvent::for_each_reference(visit);
    visit(generator);
    visit(target);
    visit(name);
  }
};

struct PyCondition : PyEvent {
  py::object operands;  ///< a tuple
  py::object evaluate;
  Py_ssize_t count;
  bool is_detached;  ///< it, or a condition above it, has been processed

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    PyEvent::for_each_reference(visit);
    visit(operands);
    visit(evaluate);
  }
};

/// An event with one more reference: a timeout's delay, or an interruption's process.
struct PyEventWith : PyEvent {
  py::object detail;

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    PyEvent::for_each_reference(visit);
    visit(detail);
  }
};

/// Null if `object` is not an event.
inline PyEvent* event_in(py::handle object) {
  return has_type(object, types.event) ? &as<PyEvent>(object) : nullptr;
}
PyEvent& require_event(py::handle object, const char* what);

/// The method `owner.name(...)` that means `Type(owner, ...)`.
template <PyTypeObject* Types::* Type, auto Initialize>
py::object make_for(PyObject& owner, const Call& call) {
  auto made = allocate<ObjectOf<Initialize>>(types.*Type);
  Initialize(*made, {&owner, call.positional, call.keywords});
  return std::move(made.object);
}

// event.cpp

void initialize_event(PyEvent& event, const Call& call);
void initialize_timeout(PyEventWith& timeout, const Call& call);
/// Gives a pending event its outcome, and schedules it.
void settle(PyEvent& event, py::handle value, bool failed = false);
void add_callback(PyEvent& event, py::handle callback);
void remove_callback(PyEvent& event, py::handle callback);
/// Notes that a detached condition is among the callbacks.
void drop_condition(PyEvent& event, py::handle condition);
/// Whether all who waited for it have stopped.
bool is_abandoned(const PyEvent& event);
void process_event(Runtime& runtime, PyEvent& event);
void run_callbacks(Runtime& runtime, PyEvent& event);
[[noreturn]] void raise_failure(PyEvent& event);
void add_event_types(py::module_& module);

// process.cpp

void initialize_process(PyProcess& process, const Call& call);
void resume(Runtime& runtime, PyProcess& process, PyEvent& cause);
void deliver_interruption(Runtime& runtime, PyEventWith& interruption);
void add_process_types(py::module_& module);

// condition.cpp

void initialize_all_of(PyCondition& condition, const Call& call);
void initialize_any_of(PyCondition& condition, const Call& call);
/// `left & right` or `left | right`.
py::object combine(py::handle left, py::handle right, py::handle evaluate);
void check_condition(PyCondition& condition, PyEvent& operand);
void conclude_condition(PyCondition& condition);
void add_condition_types(py::module_& module);

// claim.cpp

/// Lets the other side of the claim's resource move.
void follow_claim(PyEvent& claim);

}  // namespace tickwise::bindings
