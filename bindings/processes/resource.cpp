#include "processes/resource.hpp"

#include <algorithm>
#include <utility>

namespace tickwise::bindings {
namespace {

constexpr std::size_t index_of(Side side) { return static_cast<std::size_t>(side); }

py::handle rule_name(Side side) {
  return side == Side::get ? imports().names.do_get : imports().names.do_put;
}

py::handle trigger_name(Side side) {
  return side == Side::get ? imports().names.trigger_get : imports().names.trigger_put;
}

void observe_level(PyResource& resource, Ticks now) {
  ResourceState& state = *resource.state;
  if (resource.level) {
    state.queues.monitor.set_level(now, py::float_(resource.level));
  } else {
    state.queues.monitor.set_count(now, state.holdings.size());
  }
}

void observe(PyResource& resource, Ticks now) {
  observe_level(resource, now);
  for (const Side side : {Side::get, Side::put}) {
    resource.state->queues.monitor.set_queue_length(side, now, resource.state->queues[side].size());
  }
}

void catch_up_slowly(PyResource& resource, const Runtime& runtime) {
  ResourceState& state = *resource.state;
  ResourceMonitor& monitor = state.queues.monitor;
  if (!state.has_timebase && runtime.timebase() != nullptr) {
    state.has_timebase = true;
    monitor.use(*runtime.timebase());
    if (const Ticks warm = runtime.timebase()->round(state.warm_up); warm > state.created) {
      monitor.restart(warm);
    }
  }
  if (std::exchange(state.resets, runtime.resets) != runtime.resets) {
    state.warm_up = {};
    monitor.restart(runtime.last_reset);
  }
  if (const auto then = std::exchange(state.lent_at, {})) {
    // A list that the model has kept may have been changed at any time since.
    const bool is_kept = state.holdings.is_shared() || state.queues[Side::get].is_shared() ||
                         state.queues[Side::put].is_shared();
    observe(resource, is_kept ? runtime.ticks() : *then);
  }
}

/// Brings the monitor up to date before a change, and returns the time.
Ticks catch_up(PyResource& resource) {
  const Runtime& runtime = runtime_of(resource.simulation);
  const ResourceState& state = state_of(resource);
  if (!state.has_timebase || state.resets != runtime.resets || state.lent_at) [[unlikely]] {
    catch_up_slowly(resource, runtime);
  }
  return runtime.ticks();
}

/// For what a model is about to get its hands on.
ResourceState& lending(PyResource& resource) {
  if (state_of(resource).lent_at != runtime_of(resource.simulation).ticks()) {
    const Ticks now = catch_up(resource);
    resource.state->lent_at = now;
  }
  return *resource.state;
}

void serve(PyResource& resource, Side side) {
  const Ticks now = catch_up(resource);
  ResourceState& state = *resource.state;
  const Rule rule = state.rules[index_of(side)];
  state.queues.serve(side, now, [&](PyClaim& claim) {
    const bool look_further =
        rule != nullptr
            ? rule(resource, claim)
            : is_true(call_method(handle_of(resource), rule_name(side), handle_of(claim)));
    return detail::Verdict{static_cast<bool>(claim.value), look_further};
  });
  observe_level(resource, now);
}

// What Python sees.

template <Side Which>
py::object serve_method(PyResource& resource, const Call& /*call*/) {
  serve(resource, Which);
  return py::none();
}

template <Side Which>
py::object get_queue(PyResource& resource) {
  return lending(resource).queues[Which].lend();
}

template <Side Which>
void set_queue(PyResource& resource, py::handle queue) {
  const Ticks now = catch_up(resource);
  resource.state->queues[Which].assign(queue);
  observe(resource, now);
}

py::object get_holdings(PyResource& resource) { return lending(resource).holdings.lend(); }
void set_holdings(PyResource& resource, py::handle list) {
  const Ticks now = catch_up(resource);
  resource.state->holdings.assign(list);
  observe(resource, now);
}
py::object count_holdings(PyResource& resource) {
  return py::int_(state_of(resource).holdings.size());
}

void set_level(PyResource& resource, py::handle level) {
  const Ticks now = catch_up(resource);
  resource.level = borrow(level);
  observe(resource, now);
}

void set_capacity(PyResource& resource, py::handle capacity) {
  const double limit = py::float_(borrow(capacity));
  if (!(limit >= 0)) {
    raise(imports().input_error, "capacity must not be negative or NaN, got %S", capacity.ptr());
  }
  const Ticks now = catch_up(resource);
  resource.capacity = borrow(capacity);
  resource.state->capacity = limit;
  resource.state->queues.monitor.set_capacity(now, limit);
}

template <Side Which>
void choose_rules(PyResource& resource) {
  const py::handle self = handle_of(resource);
  resource.state->rules[index_of(Which)] = rule_behind(self.attr(rule_name(Which)));
  const py::object trigger = self.attr(trigger_name(Which));
  resource.state->trigger_is_ours[index_of(Which)] =
      PyCFunction_Check(trigger.ptr()) &&
      PyCFunction_GET_FUNCTION(trigger.ptr()) == method<&serve_method<Which>>("").ml_meth;
}

/// Monitoring libraries wrap the rules and triggers of single resources.
int set_attribute(PyObject* self, PyObject* name, PyObject* value) {
  return guarded_status([&] {
    checked(PyObject_GenericSetAttr(self, name, value));
    auto& resource = as<PyResource>(self);
    for (const Side side : {Side::get, Side::put}) {
      if (resource.state && (rule_name(side).ptr() == name || trigger_name(side).ptr() == name)) {
        choose_rules<Side::get>(resource);
        choose_rules<Side::put>(resource);
      }
    }
  });
}

void initialize_resource(PyResource& resource, const Call& call) {
  const auto [simulation, capacity, warm_up, name] =
      call.bind("Resource", 4, {"env", "capacity", "warm_up", "name"});
  if (resource.state) {
    raise(imports().process_error, "this resource has been set up already");
  }
  resource.simulation = require_simulation(simulation);
  const Runtime& runtime = runtime_of(simulation);
  resource.state = std::make_unique<ResourceState>();
  resource.state->created = runtime.ticks();
  resource.state->resets = runtime.resets;
  resource.state->queues.monitor.restart(runtime.ticks());
  resource.state->warm_up = {warm_up.cast<double>()};
  resource.state->holdings.assign(py::list());
  if (runtime.timeline() != nullptr) {
    const Side main = is_true(handle_of(resource).attr("_has_requests")) ? Side::put : Side::get;
    resource.state->queues.monitor.record_in(*runtime.timeline(), name.cast<std::string>(), main);
  }
  set_capacity(resource, capacity);
  choose_rules<Side::get>(resource);
  choose_rules<Side::put>(resource);
}

}  // namespace

Ref<PyClaim> ClaimSequence::at(std::size_t cursor) const {
  if (cursor >= size()) {
    return {};
  }
  py::object entry = (*this)[cursor];
  require_claim(entry);
  return {std::move(entry)};
}

PyResource& require_resource(py::handle object) {
  if (!object || !has_type(object, types.resource)) [[unlikely]] {
    raise(imports().input_error, "%.80R is not a resource", object ? object.ptr() : Py_None);
  }
  return as<PyResource>(object);
}

void submit(PyResource& resource, PyClaim& claim) {
  const Side side = claim.side;
  const Ticks now = claim.since = catch_up(resource);
  ResourceState& state = *resource.state;
  ClaimSequence& queue = state.queues[side];
  const Rule rule = state.rules[index_of(side)];
  if (rule == nullptr || !state.trigger_is_ours[index_of(side)] || !queue.is_plain() ||
      queue.size() > 0) {
    queue.insert(handle_of(claim), has_lower_key);
    trigger(resource, side, Py_None);
    return;
  }
  // The same, without passing through the empty queue.
  rule(resource, claim);
  if (claim.value) {
    state.queues.monitor.count_served(side, now, now);
    observe_level(resource, now);
  } else {
    queue.insert(handle_of(claim), has_lower_key);
    state.queues.monitor.set_queue_length(side, now, queue.size());
  }
}

void withdraw(PyResource& resource, PyClaim& claim) {
  const Ticks now = catch_up(resource);
  resource.state->queues.withdraw(claim.side, now, claim);
}

void trigger(PyResource& resource, Side side, py::handle cause) {
  ResourceState& state = state_of(resource);
  if (!state.trigger_is_ours[index_of(side)]) [[unlikely]] {
    call_method(handle_of(resource), trigger_name(side), cause);
    lending(resource);
  } else if (state.queues[side].size() > 0) {
    serve(resource, side);
  }
}

ResourceStatistics statistics_of(py::handle object) {
  PyResource& resource = require_resource(object);
  const Ticks now = catch_up(resource);
  observe(resource, now);
  return resource.state->queues.monitor.until(now);
}

void reset_statistics_of(py::handle object) {
  PyResource& resource = require_resource(object);
  const Ticks now = catch_up(resource);
  resource.state->warm_up = {};
  resource.state->queues.monitor.restart(now);
}

void add_resource_type(py::module_& module) {
  std::vector<PyMethodDef> methods = {method<&serve_method<Side::get>>("_trigger_get"),
                                      method<&serve_method<Side::put>>("_trigger_put")};
  for (const std::vector<PyMethodDef>& more : {rule_methods(), claim_methods()}) {
    methods.insert(methods.end(), more.begin(), more.end());
  }
  types.resource = add_type<&initialize_resource>(
      module,
      {.name = "tickwise._processes.ResourceCore",
       .doc = "Two queues, what they wait for, and the rules that serve them.",
       .methods = std::move(methods),
       .properties = {property<&get_field<&PyResource::simulation>>("_env"),
                      property<&get_field<&PyResource::capacity>, &set_capacity>("_capacity"),
                      property<&get_queue<Side::get>, &set_queue<Side::get>>("get_queue"),
                      property<&get_queue<Side::put>, &set_queue<Side::put>>("put_queue"),
                      property<&get_holdings, &set_holdings>("_core_holdings"),
                      property<&count_holdings>("_core_count"),
                      property<&get_field<&PyResource::level>, &set_level>("_core_level")},
       .slots = {slot(Py_tp_setattro, set_attribute)}});
}

}  // namespace tickwise::bindings
