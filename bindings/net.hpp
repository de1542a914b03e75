#pragma once

#include <vector>

#include "tickwise/net/workloads.hpp"
#include "topics.hpp"

namespace tickwise::bindings {

/// A table of flows on its way into a simulation, which empties it.
struct Flows {
  std::vector<net::Flow> rows;
};

void bind_attachment(py::module_& module);

}  // namespace tickwise::bindings
