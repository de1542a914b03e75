#pragma once

#include <array>
#include <memory>
#include <optional>

#include "processes/event.hpp"
#include "processes/sequence.hpp"
#include "tickwise/kernel/detail/resource_rules.hpp"

namespace tickwise::bindings {

/// A put or a get. A request is a put, and its release a get.
struct PyClaim : PyEvent {
  py::object resource;
  py::object process;
  /// The item, amount, filter or request to release; or when a request was granted.
  py::object detail;
  Ticks since;
  Side side;

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    PyEvent::for_each_reference(visit);
    visit(resource);
    visit(process);
    visit(detail);
  }
};

struct PyPriorityRequest : PyClaim {
  py::object priority;
  py::object preempt;
  py::object time;
  py::object key;

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    PyClaim::for_each_reference(visit);
    visit(priority);
    visit(preempt);
    visit(time);
    visit(key);
  }
};

/// A sequence of claims, as the shared rules walk it.
struct ClaimSequence : Sequence {
  static std::size_t first() { return 0; }
  static std::size_t after(std::size_t cursor) { return cursor + 1; }
  [[nodiscard]] Ref<PyClaim> at(std::size_t cursor) const;
  bool remove(const PyClaim& claim) { return discard(handle_of(claim)); }

  std::size_t erase(std::size_t cursor, const PyClaim& claim) {
    if (cursor < size() && (*this)[cursor].is(handle_of(claim))) {
      take(cursor);
    } else {
      remove(claim);
    }
    return cursor;
  }
};

struct PyResource;
/// Serves the claim if it can. Returns whether to look at the next.
using Rule = bool (*)(PyResource&, PyClaim&);

struct ResourceState {
  detail::Queues<ClaimSequence> queues;
  ClaimSequence holdings;  ///< the users, or a store's items
  double capacity = 0;
  std::array<Rule, 2> rules{};            ///< by side; null if a subclass has its own
  std::array<bool, 2> trigger_is_ours{};  ///< by side
  Ticks created;
  Duration warm_up;
  bool has_timebase = false;
  std::uint32_t resets = 0;      ///< how many of the runtime's it has seen
  std::optional<Ticks> lent_at;  ///< a model may have changed the lists then
};

/// The base of Python's resources, stores and containers. Its subclasses choose the rules.
struct PyResource {
  PyObject head;
  py::object simulation;
  py::object capacity;
  py::object level;  ///< only in a container
  std::unique_ptr<ResourceState> state;

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    visit(simulation);
    visit(capacity);
    visit(level);
    if (state) {
      visit(state->queues[Side::get].reference());
      visit(state->queues[Side::put].reference());
      visit(state->holdings.reference());
    }
  }

  void destroy() { state.reset(); }
};

inline ResourceState& state_of(PyResource& resource) {
  if (!resource.state) [[unlikely]] {
    refuse_uninitialized();
  }
  return *resource.state;
}

// resource.cpp

PyResource& require_resource(py::handle object);
void submit(PyResource& resource, PyClaim& claim);
void withdraw(PyResource& resource, PyClaim& claim);
/// Lets one side of the resource move. `cause` is the claim that made room, or None.
void trigger(PyResource& resource, Side side, py::handle cause);
ResourceStatistics statistics_of(py::handle object);
void reset_statistics_of(py::handle object);
void add_resource_type(py::module_& module);

// rules.cpp

/// Each rule as a method, which a subclass names as its `_do_put` or `_do_get`.
std::vector<PyMethodDef> rule_methods();
/// The rule behind a bound method, or null.
Rule rule_behind(py::handle method);
bool has_lower_key(py::handle a, py::handle b);

// claim.cpp

PyClaim& require_claim(py::handle object);
/// The methods of a resource that make claims.
std::vector<PyMethodDef> claim_methods();
void add_claim_types(py::module_& module);

}  // namespace tickwise::bindings
