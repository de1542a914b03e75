#pragma once

#include "topics.hpp"

namespace tickwise::bindings {

void bind_queueing_model(py::module_& module);
void bind_queueing_attachment(py::module_& module);

}  // namespace tickwise::bindings
