#pragma once

#include "processes/c_api.hpp"

namespace tickwise::bindings {

void add_stream_type(py::module_& module);

}  // namespace tickwise::bindings
