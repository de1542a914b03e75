#pragma once

#include "processes/c_api.hpp"

namespace tickwise::bindings {

/// Our types. They are set when the module is imported, and never freed.
struct Types {
  PyTypeObject* simulation;
  PyTypeObject* event;
  PyTypeObject* timeout;
  PyTypeObject* process;
  PyTypeObject* initialize;
  PyTypeObject* interruption;
  PyTypeObject* condition;
  PyTypeObject* all_of;
  PyTypeObject* any_of;
  PyTypeObject* resource;
  PyTypeObject* claim;
  PyTypeObject* request;
  PyTypeObject* priority_request;
  PyTypeObject* release;
  PyTypeObject* store_put;
  PyTypeObject* store_get;
  PyTypeObject* filter_store_get;
  PyTypeObject* container_put;
  PyTypeObject* container_get;
};
inline Types types;

/// What the compiled types use of the Python package.
struct Imports {
  py::handle input_error, process_error, interrupt, preempted, pending;
  py::handle condition_value, all_events, any_events, sorted_queue, accept_any;
  py::handle delay_in, delay_in_text, summarize, describe, annotated, invalid_yield, heap_push,
      heap_pop;

  /// Interned names of attributes.
  struct {
    py::handle append, maxlen, throw_, interrupt, release, cancel, schedule, events, key, preempt;
    py::handle item, amount, filter, request, do_get, do_put, trigger_get, trigger_put;
  } names;
};

/// Looks them up on first use, since the package imports this module first.
const Imports& load_imports();
inline Imports loaded_imports;

inline const Imports& imports() {
  return loaded_imports.input_error ? loaded_imports : load_imports();
}

}  // namespace tickwise::bindings
