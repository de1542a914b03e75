#include "processes/c_api.hpp"

#include <algorithm>
#include <cstring>

#include "processes/names.hpp"

namespace tickwise::bindings {
namespace {

/// Python keeps a pointer to a type's tables for good.
template <class Row>
void* permanent_table(const std::vector<Row>& rows) {
  Row* const table = static_cast<Row*>(PyMem_RawCalloc(rows.size() + 1, sizeof(Row)));
  if (table == nullptr) {
    throw std::bad_alloc();
  }
  std::ranges::copy(rows, table);
  return table;
}

}  // namespace

void Call::bind_keywords(const char* function, std::size_t required,
                         std::span<const char* const> names, std::span<py::handle> values,
                         std::size_t given) const {
  if (given > names.size()) {
    raise(PyExc_TypeError, "%s() got %zu arguments too many", function, given - names.size());
  }
  const PyObject* const* const after = std::to_address(positional.end());
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
    PyObject* const keyword = PyTuple_GET_ITEM(keywords, i);
    std::size_t position = 0;
    while (position < names.size() &&
           PyUnicode_CompareWithASCIIString(keyword, names[position]) != 0) {
      ++position;
    }
    if (position == names.size() || values[position]) {
      raise(PyExc_TypeError, "%s() got an unexpected or repeated argument %R", function, keyword);
    }
    values[position] = const_cast<PyObject*>(after[i]);
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (!values[i]) {
      raise(PyExc_TypeError, "%s() needs the argument '%s'", function, names[i]);
    }
  }
}

void with_call(PyObject* arguments, PyObject* keywords,
               const std::function<void(const Call&)>& use) {
  const std::span positional(PySequence_Fast_ITEMS(arguments), py::len(arguments));
  if (keywords == nullptr) {
    use({.positional = positional});
    return;
  }
  std::vector<PyObject*> values(positional.begin(), positional.end());
  for (const auto& [name, value] : py::reinterpret_borrow<py::dict>(keywords)) {
    values.push_back(value.ptr());
  }
  use({.positional = std::span(values).first(positional.size()),
       .keywords = own(PySequence_Tuple(keywords)).ptr()});
}

PyTypeObject* add_type(py::module_& module, std::size_t size, TypeOptions options) {
  options.slots.insert(options.slots.end(), {slot(Py_tp_new, PyType_GenericNew),
                                             {Py_tp_doc, const_cast<char*>(options.doc)},
                                             {Py_tp_methods, permanent_table(options.methods)},
                                             {Py_tp_getset, permanent_table(options.properties)},
                                             {0, nullptr}});
  PyType_Spec specification{options.name, static_cast<int>(size), 0,
                            Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
                            options.slots.data()};
  py::object type =
      own(PyType_FromSpecWithBases(&specification, reinterpret_cast<PyObject*>(options.base)));
  module.attr(std::strrchr(options.name, '.') + 1) = type;
  return &as<PyTypeObject>(type.release());
}

const Imports& load_imports() {
  const auto from = [](const char* module, const char* name) {
    return py::object(py::module_::import(module).attr(name)).release();
  };
  const auto value = [&](const char* name) { return from("tickwise.kernel.values", name); };
  const auto text = [&](const char* name) { return from("tickwise.kernel.wording", name); };
  const auto name = [](const char* it) { return own(PyUnicode_InternFromString(it)).release(); };
  loaded_imports = {.input_error = from("tickwise.core.errors", "InputError"),
                    .process_error = from("tickwise.core.errors", "ProcessError"),
                    .interrupt = value("Interrupt"),
                    .preempted = value("Preempted"),
                    .pending = value("PENDING"),
                    .condition_value = value("ConditionValue"),
                    .all_events = value("all_events"),
                    .any_events = value("any_events"),
                    .sorted_queue = value("SortedQueue"),
                    .accept_any = value("accept_any"),
                    .delay_in = value("delay_in"),
                    .delay_in_text = value("delay_in_text"),
                    .summarize = text("summarize"),
                    .describe = text("describe"),
                    .annotated = text("annotated"),
                    .invalid_yield = text("invalid_yield"),
                    .heap_push = from("heapq", "heappush"),
                    .heap_pop = from("heapq", "heappop"),
                    .names = {.append = name("append"),
                              .maxlen = name("maxlen"),
                              .throw_ = name("throw"),
                              .interrupt = name("interrupt"),
                              .release = name("release"),
                              .cancel = name("cancel"),
                              .schedule = name("schedule"),
                              .events = name("events"),
                              .key = name("key"),
                              .preempt = name("preempt"),
                              .item = name("item"),
                              .amount = name("amount"),
                              .filter = name("filter"),
                              .request = name("request"),
                              .do_get = name("_do_get"),
                              .do_put = name("_do_put"),
                              .trigger_get = name("_trigger_get"),
                              .trigger_put = name("_trigger_put")}};
  return loaded_imports;
}

}  // namespace tickwise::bindings
