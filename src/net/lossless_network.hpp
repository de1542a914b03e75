#pragma once

#include <memory>
#include <string>

#include "net/fabric.hpp"

namespace tickwise::net {

std::unique_ptr<Network> lossless_network(Simulation& simulation,
                                          const std::shared_ptr<Fabric>& fabric,
                                          const std::string& name);

}  // namespace tickwise::net
