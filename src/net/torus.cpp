#include "tickwise/net/torus.hpp"

#include <utility>

#include "core/require.hpp"
#include "net/wiring.hpp"

namespace tickwise::net {
namespace {

/// A switch's ports are those to its hosts, and then forwards and backwards in each ring. A ring of
/// two has one cable.
class TorusRouter final : public Router {
 public:
  TorusRouter(std::vector<std::uint32_t> rings, std::uint32_t hosts, std::uint32_t hosts_per_switch)
      : rings_(std::move(rings)), hosts_(hosts), hosts_per_switch_(hosts_per_switch) {}

  [[nodiscard]] std::uint32_t next_port(NodeId node, HostId destination,
                                        std::uint64_t entropy) const override {
    if (node.index < hosts_) {
      return 0;
    }
    std::uint32_t here = node.index - hosts_;
    std::uint32_t there = destination.index / hosts_per_switch_;
    std::uint32_t port = hosts_per_switch_;
    for (const std::uint32_t size : rings_) {
      const std::uint32_t position = here % size;
      if (const std::uint32_t ahead = ((there % size) + size - position) % size; ahead != 0) {
        const bool forwards =
            2 * ahead == size ? pick_among_equals(node, entropy, 2) == 0 : 2 * ahead < size;
        // Cables are listed from the lower switch, so only the first of a ring has forwards first.
        return port + (size > 2 && forwards != (position == 0) ? 1U : 0U);
      }
      here /= size;
      there /= size;
      port += size > 2 ? 2 : 1;
    }
    return destination.index % hosts_per_switch_;
  }

 private:
  std::vector<std::uint32_t> rings_;
  std::uint32_t hosts_;
  std::uint32_t hosts_per_switch_;
};

}  // namespace

Topology torus(const TorusOptions& options) {
  require_between(std::ssize(options.dimensions), 1, 20, "torus: the number of dimensions");
  require_between(options.hosts_per_switch, 1, kMaxHosts, "torus: hosts_per_switch");
  std::int64_t host_count = options.hosts_per_switch;
  std::vector<std::uint32_t> rings;
  for (const std::int64_t size : options.dimensions) {
    require_between(size, 1, kMaxHosts, "torus: a dimension");
    require_between(host_count *= size, 1, kMaxHosts, "the number of hosts");
    if (size > 1) {
      rings.push_back(static_cast<std::uint32_t>(size));
    }
  }
  const auto hosts = static_cast<std::uint32_t>(host_count);
  const auto each = static_cast<std::uint32_t>(options.hosts_per_switch);
  const std::uint32_t switches = hosts / each;
  require_between(2 * (host_count + (std::ssize(rings) * switches)), 1, kMaxLinks,
                  "the number of links");

  std::vector<Cable> cables;
  cables.reserve(hosts + (rings.size() * switches));
  for (std::uint32_t host = 0; host < hosts; ++host) {
    cables.push_back({{host}, {hosts + (host / each)}, options.link});
  }
  std::uint32_t stride = 1;
  for (const std::uint32_t size : rings) {
    for (std::uint32_t from = 0; from < switches; ++from) {
      if ((from / stride % size) + 1 < size) {
        cables.push_back({{hosts + from}, {hosts + from + stride}, options.link});
      } else if (size > 2) {
        cables.push_back({{hosts + from}, {hosts + from - ((size - 1) * stride)}, options.link});
      }
    }
    stride *= size;
  }
  Wiring wiring(numbered_nodes(hosts, switches), cables);
  wiring.graph.router = std::make_unique<TorusRouter>(std::move(rings), hosts, each);
  return {hosts, std::move(wiring.links), std::move(wiring.graph)};
}

}  // namespace tickwise::net
