#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <fstream>

#include "processes/resource.hpp"
#include "processes/stream.hpp"
#include "topics.hpp"

namespace tickwise::bindings {
namespace {

using namespace py::literals;

void initialize_simulation(PySimulation& simulation, const Call& call) {
  auto runtime = call.bind("SimulationCore", 1, {"runtime"})[0].cast<std::shared_ptr<Runtime>>();
  if (simulation.runtime || !runtime || runtime->owner != nullptr) {
    raise(imports().process_error, "this simulation has been set up already");
  }
  runtime->owner = &simulation.head;
  simulation.runtime = std::move(runtime);
}

py::object now(PyObject& simulation) { return runtime_of(&simulation).clock().now(); }

py::object active_process(PyObject& simulation) {
  const PyProcess* const process = runtime_of(&simulation).active;
  return process == nullptr ? py::none() : borrow(handle_of(*process));
}

py::object schedule(PyObject& simulation, const Call& call) {
  const auto [object, priority, delay] = call.bind("schedule", 1, {"event", "priority", "delay"});
  Runtime& runtime = runtime_of(&simulation);
  PyEvent& event = require_event(object, "what is scheduled");
  if (!event.simulation.is(py::handle(&simulation))) {
    raise(imports().input_error, "%R belongs to another simulation", object.ptr());
  }
  const long long rank = priority ? PyLong_AsLongLong(priority.ptr()) : kNormal;
  if (PyErr_Occurred() != nullptr) {
    throw py::error_already_set();
  }
  runtime.enqueue(event, rank, delay ? runtime.clock().seconds_of(delay) : 0);
  return py::none();
}

py::object step(PyObject& simulation) {
  if (!runtime_of(&simulation).step()) {
    raise(py::module_::import("tickwise.core").attr("EmptySchedule"), "no event is scheduled");
  }
  return py::none();
}

py::object peek(PyObject& simulation) { return py::float_(runtime_of(&simulation).peek()); }

/// These types go in a module of their own, whose stub is written by hand.
void add_process_module() {
  auto module = py::reinterpret_borrow<py::module_>(
      own(Py_XNewRef(PyImport_AddModule("tickwise._processes"))));
  types.simulation = add_type<&initialize_simulation>(
      module,
      {.name = "tickwise._processes.SimulationCore",
       .doc = "What a process uses of its simulation.",
       .methods =
           {method<&make_for<&Types::timeout, &initialize_timeout>>(
                "timeout",
                "timeout(delay=0, value=None): an event after seconds, or text such as '3us'."),
            method<&make_for<&Types::process, &initialize_process>>(
                "process", "process(generator, name=None): start a process."),
            method<&make_for<&Types::event, &initialize_event>>(
                "event", "A new event, to succeed or fail later."),
            method<&make_for<&Types::all_of, &initialize_all_of>>(
                "all_of", "An event for all of the events."),
            method<&make_for<&Types::any_of, &initialize_any_of>>(
                "any_of", "An event for the first of the events."),
            method<&schedule>("schedule", "schedule(event, priority=NORMAL, delay=0)"),
            method<&step>("step", "Process one event, or raise EmptySchedule."),
            method<&peek>("peek", "The time of the next event, or infinity.")},
       .properties = {
           property<&now>("now", "The time in seconds, rounded to the tick."),
           property<&active_process>("active_process", "The process that is running, or None.")}});
  add_event_types(module);
  add_process_types(module);
  add_condition_types(module);
  add_claim_types(module);
  add_resource_type(module);
  add_stream_type(module);
}

void bind_runtime(py::module_& module) {
  py::class_<Runtime, std::shared_ptr<Runtime>>(module, "Runtime")
      .def(py::init([](double origin, Seed seed, std::optional<double> tick, bool timeline) {
             return std::make_shared<Runtime>(
                 RuntimeOptions{origin, seed, optional_duration(tick), timeline});
           }),
           "origin"_a, "seed"_a, "tick"_a, "timeline"_a)
      .def("aim_at", &Runtime::aim_at, "until"_a)
      .def("advance", &Runtime::advance)
      .def("pause", &Runtime::pause)
      .def("processes", &Runtime::processes)
      .def("scheduled_count", &Runtime::scheduled_count)
      .def("scheduled", &Runtime::scheduled, "position"_a)
      .def("reset_statistics", &Runtime::reset_statistics)
      .def_property_readonly("started",
                             [](const Runtime& self) { return self.timebase() != nullptr; })
      .def_property_readonly("timeline_is_full",
                             [](const Runtime& self) {
                               return self.timeline() != nullptr && self.timeline()->is_full();
                             })
      .def_readwrite("schedule_is_overridden", &Runtime::schedule_is_overridden)
      .def(
          "write_timeline",
          [](Runtime& self, const std::filesystem::path& path) {
            std::ofstream out(path);
            self.write_timeline(out);
          },
          "path"_a);
}

void bind_statistics(py::module_& module) {
  py::class_<QueueStatistics>(module, "QueueStatistics")
      .def_readonly("queue_length", &QueueStatistics::queue_length)
      .def_readonly("waits", &QueueStatistics::waits)
      .def_readonly("abandoned", &QueueStatistics::abandoned)
      .def_readonly("waiting", &QueueStatistics::waiting);
  py::class_<ResourceStatistics, QueueStatistics>(module, "ResourceStatistics")
      .def_property_readonly("duration",
                             [](const ResourceStatistics& self) { return self.duration.seconds; })
      .def_readonly("utilization", &ResourceStatistics::utilization)
      .def_readonly("level", &ResourceStatistics::level)
      .def_readonly("preemptions", &ResourceStatistics::preemptions)
      .def_readonly("puts", &ResourceStatistics::puts);
  module.def("statistics_of", &statistics_of, "resource"_a);
  module.def("reset_statistics_of", &reset_statistics_of, "resource"_a);
}

}  // namespace

void bind_kernel(py::module_& module) {
  bind_runtime(module);
  bind_statistics(module);
  add_process_module();
}

}  // namespace tickwise::bindings
