#include <cmath>

#include "processes/resource.hpp"

namespace tickwise::bindings {
namespace {

void join(PyClaim& claim, py::handle object, Side side) {
  PyResource& resource = require_resource(object);
  const Runtime& runtime = runtime_of(resource.simulation);
  claim.kind = EventKind::claim;
  claim.side = side;
  claim.simulation = resource.simulation;
  claim.resource = borrow(object);
  if (runtime.active != nullptr) {
    claim.process = borrow(handle_of(*runtime.active));
  }
  submit(resource, claim);
}

template <Side Which>
void initialize_claim(PyClaim& claim, const Call& call) {
  join(claim, call.bind(Which == Side::put ? "put" : "get", 1, {"resource"})[0], Which);
}

void initialize_request(PyClaim& request, const Call& call) {
  join(request, call.bind("Resource.request", 1, {"resource"})[0], Side::put);
}

void initialize_priority_request(PyPriorityRequest& request, const Call& call) {
  const auto [resource, priority, preempt] =
      call.bind("request", 1, {"resource", "priority", "preempt"});
  request.priority = priority ? borrow(priority) : py::int_(0);
  if (PyFloat_Check(request.priority.ptr()) &&
      std::isnan(PyFloat_AS_DOUBLE(request.priority.ptr()))) {
    raise(imports().input_error, "a priority must not be NaN");
  }
  request.preempt = preempt ? borrow(preempt) : py::bool_(true);
  request.time = runtime_of(require_resource(resource).simulation).clock().now();
  request.key = own(PyTuple_Pack(3, request.priority.ptr(), request.time.ptr(),
                                 is_true(request.preempt) ? Py_False : Py_True));
  join(request, resource, Side::put);
}

void initialize_release(PyClaim& release, const Call& call) {
  const auto [resource, request] = call.bind("release", 2, {"resource", "request"});
  release.detail = borrow(request);
  join(release, resource, Side::get);
}

void initialize_store_put(PyClaim& put, const Call& call) {
  const auto [store, item] = call.bind("put", 2, {"store", "item"});
  put.detail = borrow(item);
  join(put, store, Side::put);
}

void initialize_filter_get(PyClaim& get, const Call& call) {
  const auto [store, filter] = call.bind("get", 1, {"resource", "filter"});
  if (filter && PyCallable_Check(filter.ptr()) == 0) {
    raise(imports().input_error, "a filter must be a function, got %.80R", filter.ptr());
  }
  get.detail = borrow(filter ? filter : imports().accept_any);
  join(get, store, Side::get);
}

template <Side Which>
void initialize_transfer(PyClaim& claim, const Call& call) {
  const auto [container, amount] =
      call.bind(Which == Side::put ? "put" : "get", 2, {"container", "amount"});
  const double value = PyNumber_Check(amount.ptr()) != 0 ? double{py::float_(borrow(amount))} : 0;
  if (!std::isfinite(value) || value <= 0) {
    raise(imports().input_error, "amount(=%.80R) must be > 0 and finite.", amount.ptr());
  }
  claim.detail = borrow(amount);
  join(claim, container, Which);
}

py::object cancel(PyClaim& claim) {
  if (!claim.value) {
    withdraw(require_resource(borrow(claim.resource)), claim);
  }
  return py::none();
}

py::object enter(PyClaim& claim) { return borrow(handle_of(claim)); }

py::object leave(PyClaim& claim, const Call& /*call*/) {
  if (!claim.value || !Py_IS_TYPE(&claim.head, types.request)) {
    call_method(handle_of(claim), imports().names.cancel);
  }
  return py::none();
}

/// A generator that is being closed belongs to a simulation that is over, and releases nothing.
py::object leave_request(PyClaim& request, const Call& call) {
  leave(request, call);
  if (call.positional.empty() || call.positional[0] != PyExc_GeneratorExit) {
    call_method(get_field<&PyClaim::resource>(request), imports().names.release,
                handle_of(request));
  }
  return py::none();
}

}  // namespace

PyClaim& require_claim(py::handle object) {
  if (!has_type(object, types.claim)) [[unlikely]] {
    raise(imports().input_error, "a queue must hold puts, gets or requests, got %.80R",
          object.ptr());
  }
  return as<PyClaim>(object);
}

void follow_claim(PyEvent& claim) {
  const auto& self = static_cast<PyClaim&>(claim);
  const py::object resource = self.resource;
  trigger(require_resource(resource), self.side == Side::put ? Side::get : Side::put,
          handle_of(claim));
}

std::vector<PyMethodDef> claim_methods() {
  return {method<&make_for<&Types::request, &initialize_request>>(
              "_core_request", "Ask for a server. In a with block, it is released at the end."),
          method<&make_for<&Types::priority_request, &initialize_priority_request>>(
              "_core_priority_request",
              "request(priority=0, preempt=True): a lower number goes first."),
          method<&make_for<&Types::release, &initialize_release>>("_core_release",
                                                                  "Give back a request's server."),
          method<&make_for<&Types::store_put, &initialize_store_put>>(
              "_core_put_item", "Add an item, when there is room."),
          method<&make_for<&Types::store_get, &initialize_claim<Side::get>>>(
              "_core_get_item", "Take an item, when there is one."),
          method<&make_for<&Types::filter_store_get, &initialize_filter_get>>(
              "_core_get_matching", "Take the first item for which filter(item) is true."),
          method<&make_for<&Types::container_put, &initialize_transfer<Side::put>>>(
              "_core_put_amount", "Add an amount, when all of it fits."),
          method<&make_for<&Types::container_get, &initialize_transfer<Side::get>>>(
              "_core_get_amount", "Take an amount, when all of it is there.")};
}

void add_claim_types(py::module_& module) {
  const auto detail = [](const char* name) { return std::vector{field<&PyClaim::detail>(name)}; };
  types.claim = add_type<&initialize_claim<Side::get>>(
      module,
      {.name = "tickwise._processes.Claim",
       .doc = "A put or a get. In a with block, it is cancelled at the end if it still waits.",
       .base = types.event,
       .methods = {method<&cancel>("cancel", "Leave the queue, if it still waits."),
                   method<&enter>("__enter__"),
                   method<&leave>("__exit__"),
                   {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, nullptr}},
       .properties = {field<&PyClaim::resource>("resource"), field<&PyClaim::process>("proc")}});
  PyTypeObject* const put = add_type<&initialize_claim<Side::put>>(
      module,
      {"tickwise.resources.base.Put", "Waits to put something into a resource.", types.claim});
  PyTypeObject* const get = add_type<&initialize_claim<Side::get>>(
      module,
      {"tickwise.resources.base.Get", "Waits to get something from a resource.", types.claim});

  types.request = add_type<&initialize_request>(module, {"tickwise.resources.resource.Request",
                                                         "Waits for a server.",
                                                         put,
                                                         {method<&leave_request>("__exit__")},
                                                         detail("usage_since")});
  types.priority_request = add_type<&initialize_priority_request>(
      module, {"tickwise.resources.resource.PriorityRequest",
               "Waits for a server, in order of key.",
               types.request,
               {},
               {field<&PyPriorityRequest::priority>("priority"),
                field<&PyPriorityRequest::preempt>("preempt"),
                field<&PyPriorityRequest::time>("time"), field<&PyPriorityRequest::key>("key")}});
  types.release = add_type<&initialize_release>(
      module,
      {"tickwise.resources.resource.Release", "Frees a server.", get, {}, detail("request")});
  types.store_put = add_type<&initialize_store_put>(
      module, {"tickwise.resources.store.StorePut", "Waits for room.", put, {}, detail("item")});
  types.store_get = add_type<&initialize_claim<Side::get>>(
      module, {"tickwise.resources.store.StoreGet", "Waits for an item.", get});
  types.filter_store_get =
      add_type<&initialize_filter_get>(module, {"tickwise.resources.store.FilterStoreGet",
                                                "Waits for an item that passes a filter.",
                                                types.store_get,
                                                {},
                                                detail("filter")});
  types.container_put = add_type<&initialize_transfer<Side::put>>(
      module,
      {"tickwise.resources.container.ContainerPut", "Waits for room.", put, {}, detail("amount")});
  types.container_get = add_type<&initialize_transfer<Side::get>>(
      module, {"tickwise.resources.container.ContainerGet",
               "Waits for an amount.",
               get,
               {},
               detail("amount")});
}

}  // namespace tickwise::bindings
