#include "processes/stream.hpp"

#include "tickwise/core/distribution.hpp"

namespace tickwise::bindings {
namespace {

struct PyStream {
  PyObject head;
  RandomStream stream;

  template <class Visitor>
  static void for_each_reference(Visitor /*visit*/) {}
};

void initialize_stream(PyStream& self, const Call& call) {
  const auto [seed, name] = call.bind("StreamCore", 2, {"seed", "name"});
  self.stream = RandomStream(seed.cast<Seed>(), name.cast<std::string>());
}

py::object bits(PyStream& self) { return py::int_(self.stream()); }
py::object uniform(PyStream& self) { return py::float_(self.stream.uniform()); }

py::object expovariate(PyStream& self, const Call& call) {
  const auto [given] = call.bind("expovariate", 0, {"lambd"});
  const double rate = given ? double{py::float_(borrow(given))} : 1;
  if (rate == 0) {
    raise(PyExc_ZeroDivisionError, "the rate of an exponential must not be zero");
  }
  return py::float_(self.stream.exponential() / rate);
}

py::object draw(PyStream& self, const Call& call) {
  const auto [distribution] = call.bind("draw", 1, {"distribution"});
  return py::float_(distribution.cast<const Distribution&>().sample(self.stream));
}

}  // namespace

void add_stream_type(py::module_& module) {
  add_type<&initialize_stream>(
      module, {.name = "tickwise._processes.StreamCore",
               .doc = "The generator behind a named stream.",
               .methods = {method<&bits>("bits"), method<&uniform>("random", "Uniform on [0, 1)."),
                           method<&expovariate>("expovariate", "Exponential, with the rate lambd."),
                           method<&draw>("draw")}});
}

}  // namespace tickwise::bindings
