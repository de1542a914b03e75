#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "processes/c_api.hpp"
#include "tickwise/core/distribution.hpp"
#include "tickwise/core/error.hpp"
#include "tickwise/core/fit.hpp"
#include "tickwise/core/statistics.hpp"
#include "tickwise/core/units.hpp"
#include "topics.hpp"

namespace tickwise::bindings {
namespace {

using namespace py::literals;

void set_error(const char* type, const Error& error) {
  // A message may quote text that was cut in the middle of a character.
  const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
  py::set_error(py::module_::import("tickwise.core.errors").attr(type), message);
}

void translate(std::exception_ptr exception) {
  try {
    std::rethrow_exception(std::move(exception));
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const DeadlockError& error) {
    set_error("DeadlockError", error);
  } catch (const TimeOverflowError& error) {
    set_error("TimeOverflowError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

void bind_units(py::module_& module) {
  py::native_enum<Dimension>(module, "Dimension", "enum.Enum")
      .value("none", Dimension::none)
      .value("time", Dimension::time)
      .value("size", Dimension::size)
      .value("rate", Dimension::rate)
      .value("packets", Dimension::packets)
      .value("frequency", Dimension::frequency)
      .value("time_per_byte", Dimension::time_per_byte)
      .finalize();
  py::class_<Quantity>(module, "Quantity")
      .def(py::init<double, Dimension>(), "value"_a, "dimension"_a)
      .def_static("parse", &parse_quantity, "text"_a, "what"_a)
      .def_readonly("value", &Quantity::value)
      .def_readonly("dimension", &Quantity::dimension)
      .def("value_in", &value_in, "expected"_a, "what"_a)
      .def(
          "to_bytes",
          [](Quantity self, std::string_view what) { return to_bytes(self, what).count; }, "what"_a)
      .def("__str__", py::overload_cast<Quantity>(&to_string));
}

void bind_distribution(py::module_& module) {
  py::class_<Seed>(module, "Seed")
      .def(py::init<std::uint64_t, std::uint64_t>(), "value"_a, "replication"_a);
  py::class_<Distribution>(module, "Distribution")
      .def_static("deterministic", &Distribution::deterministic, "value"_a)
      .def_static("exponential", &Distribution::exponential, "mean"_a)
      .def_static("erlang", &Distribution::erlang, "mean"_a, "phases"_a)
      .def_static("hyperexponential", &Distribution::hyperexponential, "mean"_a, "scv"_a)
      .def_static("lognormal", &Distribution::lognormal, "mean"_a, "scv"_a)
      .def_static("uniform", &Distribution::uniform, "low"_a, "high"_a)
      .def_static("pareto", &Distribution::pareto, "mean"_a, "shape"_a)
      .def_static("piecewise_linear", &Distribution::piecewise_linear, "values"_a, "cumulative"_a)
      .def_static("gamma", &Distribution::gamma, "mean"_a, "scv"_a)
      .def_static("weibull", &Distribution::weibull, "mean"_a, "shape"_a)
      .def_static("empirical", &Distribution::empirical, "values"_a)
      .def_static("trace", &Distribution::trace, "values"_a, "repeat"_a)
      .def_static("phase_type", &Distribution::phase_type, "initial"_a, "generator"_a)
      .def_static("markovian_arrivals", &Distribution::markovian_arrivals, "d0"_a, "d1"_a)
      .def_property_readonly("mean", &Distribution::mean)
      .def_property_readonly("variance", &Distribution::variance)
      .def(
          "sample",
          [](const Distribution& self, py::ssize_t count, Seed seed) {
            py::array_t<double> samples(count);
            const std::span cells(samples.mutable_data(), static_cast<std::size_t>(count));
            RandomStream stream(seed, "sample");
            {
              const py::gil_scoped_release unlocked;
              self.sample(stream, cells);
            }
            return samples;
          },
          "count"_a, "seed"_a);
}

void bind_fit(py::module_& module) {
  module.def(
      "fit",
      [](const Column<double>& samples) {
        const std::span cells = span_of(samples);
        const Fit found = unlocked([&] { return fit({cells.begin(), cells.end()}); });
        std::vector<std::tuple<std::string, std::map<std::string, double>, double, bool>>
            candidates;
        candidates.reserve(found.candidates.size());
        for (const auto& [family, parameters, distance, fits] : found.candidates) {
          candidates.emplace_back(family, parameters, distance, fits);
        }
        return std::pair(candidates, found.correlation);
      },
      "samples"_a);
}

template <class... Fields>
void restore(std::tuple<Fields&...> fields, const py::tuple& state) {
  fields = state.cast<std::tuple<Fields...>>();
}

void bind_tally(py::module_& module) {
  py::class_<Tally>(module, "Tally",
                    "The distribution of some observations. With none, figures are NaN.")
      .def_property_readonly("mean", &Tally::mean)
      .def_property_readonly("variance", &Tally::variance)
      .def_property_readonly("min", &Tally::min)
      .def_property_readonly("max", &Tally::max)
      .def_property_readonly("_weight", &Tally::weight)
      .def("quantile", &Tally::quantile, "q"_a, "Within 0.4%, and exact for counts up to 256.")
      .def("__eq__",
           [](Tally& self, const py::object& other) {
             return py::isinstance<Tally>(other) && self.fields() == other.cast<Tally&>().fields();
           })
      .def("__repr__",
           [](const Tally& self) {
             return py::str("Tally(mean={:g}, max={:g})").format(self.mean(), self.max());
           })
      .def(py::pickle([](Tally& self) { return py::tuple(py::cast(self.fields())); },
                      [](const py::tuple& state) {
                        Tally tally;
                        restore(tally.fields(), state);
                        return tally;
                      }));
}

}  // namespace

void restore_error() noexcept {
  try {
    try {
      translate(std::current_exception());
    } catch (const std::bad_alloc&) {
      PyErr_NoMemory();
    }
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const std::exception& error) {
    py::set_error(PyExc_TypeError, error.what());  // pybind11 could not convert an argument
  }
}

void bind_core(py::module_& module) {
  py::register_local_exception_translator(translate);
  bind_units(module);
  bind_distribution(module);
  bind_fit(module);
  bind_tally(module);
}

}  // namespace tickwise::bindings
