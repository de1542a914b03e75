#include <utility>
#include <vector>

#include "processes/event.hpp"

namespace tickwise::bindings {
namespace {

std::span<PyObject*> items_of(const py::object& tuple) {
  if (!tuple) {
    return {};
  }
  return {PySequence_Fast_ITEMS(tuple.ptr()),
          static_cast<std::size_t>(PyTuple_GET_SIZE(tuple.ptr()))};
}

py::object make_value(py::handle events) {
  auto& type = as<PyTypeObject>(imports().condition_value);  // its __init__ makes only a list
  py::object value = own(type.tp_alloc(&type, 0));
  py::setattr(value, imports().names.events, events);
  return value;
}

void watch(PyCondition& condition, py::handle simulation, py::handle evaluate,
           py::object operands) {
  if (condition.operands) {
    raise(imports().process_error, "%R has its events already", &condition.head);
  }
  condition.simulation = require_simulation(simulation);
  for (PyObject* const operand : items_of(operands)) {
    if (!require_event(operand, "each part of a condition").simulation.is(simulation)) {
      raise(imports().input_error, "It is not allowed to mix events from different simulations");
    }
  }
  condition.kind = EventKind::condition;
  condition.evaluate = borrow(evaluate);
  condition.operands = std::move(operands);
  if (items_of(condition.operands).empty()) {
    settle(condition, make_value(py::list()));
  }
  for (PyObject* const operand : items_of(condition.operands)) {
    if (as<PyEvent>(operand).processed) {
      check_condition(condition, as<PyEvent>(operand));
    } else {
      add_callback(as<PyEvent>(operand), handle_of(condition));
    }
  }
}

void initialize_condition(PyCondition& condition, const Call& call) {
  const auto [simulation, evaluate, events] =
      call.bind("Condition", 3, {"env", "evaluate", "events"});
  watch(condition, simulation, evaluate, own(PySequence_Tuple(events.ptr())));
}

bool is_met(const PyCondition& condition) {
  if (condition.evaluate.is(imports().any_events)) {
    return true;
  }
  if (condition.evaluate.is(imports().all_events)) {
    return condition.count == std::ssize(items_of(condition.operands));
  }
  return is_true(condition.evaluate(condition.operands, condition.count));
}

/// Adds the processed events of a condition, and of those within it, to `happened`, from left to
/// right. With `detach`, they all stop watching.
// NOLINTNEXTLINE(misc-no-recursion): conditions nest
void gather(PyCondition& condition, py::handle happened, bool detach, int depth = 0) {
  constexpr const char* kWhere = " in a chain of conditions; use all_of or any_of";
  // Each link lists all before it, so a chain that only the stack bounds would fill the memory.
  if (depth > Py_GetRecursionLimit()) {
    raise(PyExc_RecursionError, "maximum recursion depth exceeded%s", kWhere);
  }
  if (Py_EnterRecursiveCall(kWhere) != 0) {
    throw py::error_already_set();
  }
  const std::unique_ptr<PyCondition, void (*)(PyCondition*)> leave(
      &condition, [](PyCondition*) { Py_LeaveRecursiveCall(); });
  const bool stops = detach && !std::exchange(condition.is_detached, true);
  for (PyObject* const object : items_of(condition.operands)) {
    auto& operand = as<PyEvent>(object);
    if (stops && !operand.processed) {
      drop_condition(operand, handle_of(condition));
    }
    if (operand.kind == EventKind::condition) {
      gather(static_cast<PyCondition&>(operand), happened, detach, depth + 1);
    } else if (operand.processed) {
      checked(PyList_Append(happened.ptr(), object));
    }
  }
}

py::object populate_value(PyCondition& condition, const Call& call) {
  gather(condition, call.bind("_populate_value", 1, {"value"})[0].attr("events"), false);
  return py::none();
}

}  // namespace

void initialize_all_of(PyCondition& condition, const Call& call) {
  const auto [simulation, events] = call.bind("all_of", 2, {"env", "events"});
  watch(condition, simulation, imports().all_events, own(PySequence_Tuple(events.ptr())));
}

void initialize_any_of(PyCondition& condition, const Call& call) {
  const auto [simulation, events] = call.bind("any_of", 2, {"env", "events"});
  watch(condition, simulation, imports().any_events, own(PySequence_Tuple(events.ptr())));
}

py::object combine(py::handle left, py::handle right, py::handle evaluate) {
  if (event_in(left) == nullptr || event_in(right) == nullptr) {
    return borrow(Py_NotImplemented);
  }
  auto condition = allocate<PyCondition>(types.condition);
  watch(*condition, get_field<&PyEvent::simulation>(as<PyEvent>(left)), evaluate,
        own(PyTuple_Pack(2, left.ptr(), right.ptr())));
  return std::move(condition.object);
}

void check_condition(PyCondition& condition, PyEvent& operand) {
  if (condition.value || condition.is_detached || !condition.evaluate) {
    return;
  }
  ++condition.count;
  if (operand.failed) {
    operand.defused = true;
    settle(condition, get_field<&PyEvent::value>(operand), true);
  } else if (is_met(condition)) {
    settle(condition, Py_None);
  }
}

void conclude_condition(PyCondition& condition) {
  const py::list happened;
  gather(condition, happened, true);
  if (!condition.failed) {
    condition.value = make_value(happened);
  }
}

void add_condition_types(py::module_& module) {
  types.condition = add_type<&initialize_condition>(
      module, {.name = "tickwise.events.Condition",
               .doc = "Happens when evaluate(events, count of those processed) is true.",
               .base = types.event,
               .methods = {method<&populate_value>("_populate_value")},
               .properties = {property<&get_field<&PyCondition::operands>>("_events"),
                              property<&get_field<&PyCondition::evaluate>>("_evaluate")}});
  types.all_of = add_type<&initialize_all_of>(module, {.name = "tickwise.events.AllOf",
                                                       .doc = "Happens when all the events have.",
                                                       .base = types.condition});
  types.any_of = add_type<&initialize_any_of>(module, {.name = "tickwise.events.AnyOf",
                                                       .doc = "Happens when one of the events has.",
                                                       .base = types.condition});
}

}  // namespace tickwise::bindings
