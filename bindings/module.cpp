#include "topics.hpp"

PYBIND11_MODULE(_native, module) {
  module.doc() = "The compiled part of Tickwise. Use it through the tickwise package.";
  module.attr("version") = TICKWISE_VERSION;
  tickwise::bindings::bind_core(module);
  tickwise::bindings::bind_kernel(module);
  tickwise::bindings::bind_net(module);
  tickwise::bindings::bind_collectives(module);
  tickwise::bindings::bind_queueing(module);
}
