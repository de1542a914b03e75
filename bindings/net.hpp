#pragma once

#include <functional>
#include <vector>

#include "tickwise/net/workloads.hpp"
#include "topics.hpp"

namespace tickwise::bindings {

/// A table of flows on its way into a simulation, which empties it.
struct Flows {
  std::vector<net::Flow> rows;
};

/// Python handles signals when it runs `progress`, and its exception pauses the run.
template <class Engine>
void advance_with_progress(Engine& engine, double until,
                           const std::function<void(std::uint64_t)>& progress) {
  const py::gil_scoped_release release;
  engine.advance({until}, [&](std::uint64_t done) {
    progress(done);
    return true;
  });
}

void bind_topologies(py::module_& module);
void bind_attachment(py::module_& module);

}  // namespace tickwise::bindings
