// The kernel's rules for resources, applied to Python's objects.

#include <array>
#include <iterator>
#include <utility>

#include "processes/resource.hpp"

namespace tickwise::bindings {
namespace {

/// Any Python number, so that whole amounts and fractions stay exact.
struct Amount {
  py::object number;

  Amount operator+(const Amount& other) const { return {number + other.number}; }
  Amount operator-(const Amount& other) const { return {number - other.number}; }
  bool operator>=(const Amount& other) const { return number >= other.number; }
};

/// A store's items, first in, first out. A filter may change the list while it is being searched.
struct Line {
  struct Position {
    const Sequence* items;
    std::size_t index;

    py::object operator*() const { return (*items)[index]; }
    void operator++() { ++index; }
    bool operator==(std::default_sentinel_t /*end*/) const { return index >= items->size(); }
  };

  Sequence& items;

  [[nodiscard]] Position begin() const { return {&items, 0}; }
  static std::default_sentinel_t end() { return {}; }
  void push_back(py::handle item) const { items.push_back(item); }
  [[nodiscard]] py::object take_first() const { return items.take(0); }
  [[nodiscard]] py::object take(Position position) const { return items.take(position.index); }
};

/// A store's items in the order of `heapq`, which decides among equal priorities as SimPy does.
struct Heap {
  Sequence& items;

  void push_back(py::handle item) const { imports().heap_push(items.lend(), item); }
  [[nodiscard]] py::object take_first() const { return imports().heap_pop(items.lend()); }
};

/// What the claim is about. A model's own kind of claim keeps it as an ordinary attribute.
py::object detail_of(PyClaim& claim, PyTypeObject* type, py::handle name) {
  return Py_IS_TYPE(&claim.head, type) ? get_field<&PyClaim::detail>(claim)
                                       : handle_of(claim).attr(name);
}

py::object key_of(py::handle claim) {
  return Py_IS_TYPE(claim.ptr(), types.priority_request)
             ? get_field<&PyPriorityRequest::key>(as<PyPriorityRequest>(claim))
             : claim.attr(imports().names.key);
}

// A resource or a store serves only the first of its queue each time, as SimPy's do. The order of
// simultaneous events depends on that.

bool seat(PyResource& resource, PyClaim& request) {
  ResourceState& state = state_of(resource);
  if (detail::has_room(state.holdings, state.capacity)) {
    state.holdings.push_back(handle_of(request));
    py::object now = runtime_of(resource.simulation).clock().now();
    if (has_type(handle_of(request), types.request)) {
      request.detail = std::move(now);
    } else {
      handle_of(request).attr("usage_since") = now;
    }
    settle(request, Py_None);
  }
  return false;
}

bool preempt_and_seat(PyResource& resource, PyClaim& request) {
  ResourceState& state = state_of(resource);
  if (!detail::has_room(state.holdings, state.capacity) &&
      is_true(handle_of(request).attr(imports().names.preempt))) {
    const auto outranks = [](const PyClaim& a, const PyClaim& b) {
      return has_lower_key(handle_of(a), handle_of(b));
    };
    if (const Ref<PyClaim> victim =
            detail::evict(state.holdings, state.capacity, request, outranks)) {
      state.queues.monitor.count_preemption(runtime_of(resource.simulation).ticks());
      const py::object process = get_field<&PyClaim::process>(*victim);
      if (event_in(process) != nullptr && !as<PyEvent>(process).value) {
        call_method(process, imports().names.interrupt,
                    imports().preempted(get_field<&PyClaim::process>(request),
                                        get_field<&PyClaim::detail>(*victim), handle_of(resource)));
      }
    }
  }
  return seat(resource, request);
}

bool unseat(PyResource& resource, PyClaim& release) {
  state_of(resource).holdings.discard(detail_of(release, types.release, imports().names.request));
  settle(release, Py_None);
  return false;
}

template <class Items>
bool stock(PyResource& resource, PyClaim& put) {
  ResourceState& state = state_of(resource);
  if (detail::has_room(state.holdings, state.capacity)) {
    Items{state.holdings}.push_back(detail_of(put, types.store_put, imports().names.item));
    settle(put, Py_None);
  }
  return false;
}

template <class Items>
bool hand_out(PyResource& resource, PyClaim& get) {
  if (Sequence& items = state_of(resource).holdings; items.size() > 0) {
    settle(get, Items{items}.take_first());
  }
  return false;
}

bool hand_out_matching(PyResource& resource, PyClaim& get) {
  const py::object filter = detail_of(get, types.filter_store_get, imports().names.filter);
  const auto accepts = [&](const py::object& item) {
    return is_true(own(PyObject_CallOneArg(filter.ptr(), item.ptr())));
  };
  const Line line{state_of(resource).holdings};
  if (const auto item = detail::take_item(line, accepts)) {
    settle(get, *item);
  }
  return true;
}

template <Side Which>
bool transfer(PyResource& resource, PyClaim& claim) {
  Amount level{get_field<&PyResource::level>(resource)};
  PyTypeObject* const type = Which == Side::put ? types.container_put : types.container_get;
  const bool served =
      detail::transfer(Which, level, Amount{get_field<&PyResource::capacity>(resource)},
                       Amount{detail_of(claim, type, imports().names.amount)});
  if (served) {
    resource.level = std::move(level.number);
    settle(claim, Py_None);
  }
  return served;
}

template <Rule Body>
py::object apply(PyResource& resource, const Call& call) {
  return py::bool_(Body(resource, require_claim(call.bind("a rule", 1, {"event"})[0])));
}

template <Rule Body>
std::pair<Rule, PyMethodDef> listed(const char* name) {
  return {Body, method<&apply<Body>>(name)};
}

auto all_rules() {
  return std::array{listed<&seat>("_core_seat"),
                    listed<&preempt_and_seat>("_core_preempt_and_seat"),
                    listed<&unseat>("_core_unseat"),
                    listed<&stock<Line>>("_core_stock"),
                    listed<&stock<Heap>>("_core_stock_heap"),
                    listed<&hand_out<Line>>("_core_hand_out"),
                    listed<&hand_out<Heap>>("_core_hand_out_least"),
                    listed<&hand_out_matching>("_core_hand_out_matching"),
                    listed<&transfer<Side::put>>("_core_fill"),
                    listed<&transfer<Side::get>>("_core_drain")};
}

}  // namespace

bool has_lower_key(py::handle a, py::handle b) { return key_of(a) < key_of(b); }

std::vector<PyMethodDef> rule_methods() {
  std::vector<PyMethodDef> methods;
  for (const auto& [rule, definition] : all_rules()) {
    methods.push_back(definition);
  }
  return methods;
}

Rule rule_behind(py::handle method) {
  for (const auto& [rule, definition] : all_rules()) {
    if (PyCFunction_Check(method.ptr()) &&
        PyCFunction_GET_FUNCTION(method.ptr()) == definition.ml_meth) {
      return rule;
    }
  }
  return nullptr;
}

}  // namespace tickwise::bindings
