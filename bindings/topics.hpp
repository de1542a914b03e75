#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/typing.h>

#include <functional>
#include <optional>
#include <span>

#include "tickwise/core/units.hpp"

namespace tickwise::bindings {

namespace py = pybind11;

void bind_core(py::module_& module);
void bind_kernel(py::module_& module);
void bind_net(py::module_& module);
void bind_collectives(py::module_& module);
void bind_queueing(py::module_& module);

using Columns = py::typing::Dict<py::str, py::array>;
using Whole = std::int64_t;

template <class Make>
auto unlocked(const Make& make) {
  const py::gil_scoped_release release;
  return make();
}

inline std::optional<Duration> optional_duration(std::optional<double> seconds) {
  return seconds ? std::optional(Duration{*seconds}) : std::nullopt;
}

/// A one-dimensional argument. It is copied only if it has gaps or another type.
template <class Number>
using Column = py::array_t<Number, py::array::c_style | py::array::forcecast>;

template <class Number>
std::span<const Number> span_of(const Column<Number>& column) {
  return {column.data(), static_cast<std::size_t>(column.size())};
}

/// A new array with `field` of each row.
template <class Number, class Rows, class Field>
py::array_t<Number> column_of(const Rows& rows, Field field) {
  py::array_t<Number> column(std::ssize(rows));
  Number* cell = column.mutable_data();
  for (const auto& row : rows) {
    *cell++ = static_cast<Number>(std::invoke(field, row));
  }
  return column;
}

}  // namespace tickwise::bindings
