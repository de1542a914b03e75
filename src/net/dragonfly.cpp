#include "tickwise/net/dragonfly.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "net/wiring.hpp"

namespace tickwise::net {
namespace {

/// A group's global cables fill *slots*, first one to each other group, then a second, and so on.
/// The slots are dealt to its routers in turn. A router's ports are those to its hosts, to the
/// other routers of the group, and then its slots.
struct Shape {
  std::uint32_t groups;
  std::uint32_t routers;  ///< of a group
  std::uint32_t hosts_per_router;
  std::uint32_t copies;  ///< the cables between two groups

  [[nodiscard]] std::uint32_t hosts() const { return groups * routers * hosts_per_router; }
  [[nodiscard]] std::uint32_t slots() const { return copies * (groups - 1); }
  [[nodiscard]] std::uint32_t slot(std::uint32_t from, std::uint32_t to, std::uint32_t copy) const {
    return (copy * (groups - 1)) + ((to + groups - from - 1) % groups);
  }
  [[nodiscard]] std::uint32_t far_group(std::uint32_t from, std::uint32_t slot) const {
    return (from + 1 + (slot % (groups - 1))) % groups;
  }
  [[nodiscard]] NodeId router(std::uint32_t group, std::uint32_t member) const {
    return {hosts() + (group * routers) + member};
  }
};

class DragonflyRouter final : public Router {
 public:
  DragonflyRouter(Shape shape, bool valiant) : shape_(shape), valiant_(valiant) {}

  [[nodiscard]] std::uint32_t next_port(NodeId node, HostId destination,
                                        std::uint64_t entropy) const override {
    if (node.index < shape_.hosts()) {
      return 0;
    }
    const std::uint32_t group = (node.index - shape_.hosts()) / shape_.routers;
    const std::uint32_t member = (node.index - shape_.hosts()) % shape_.routers;
    const std::uint32_t last_router = destination.index / shape_.hosts_per_router;
    std::uint32_t next_group = last_router / shape_.routers;
    if (group == next_group) {
      const std::uint32_t last = last_router % shape_.routers;
      return member == last ? destination.index % shape_.hosts_per_router : local(member, last);
    }
    // Every node draws the same group in between. If that is the first or the last, it is minimal.
    if (const std::uint32_t between = pick_among_equals({}, entropy, shape_.groups);
        valiant_ && between != group) {
      next_group = between;
    }
    // A cable of this router's own saves a hop. Otherwise the whole group draws the same one.
    const std::uint32_t drawn = pick_among_equals({group + 1}, entropy, shape_.copies);
    for (std::uint32_t i = 0; i < shape_.copies; ++i) {
      const std::uint32_t slot = shape_.slot(group, next_group, (drawn + i) % shape_.copies);
      if (slot % shape_.routers == member) {
        return shape_.hosts_per_router + shape_.routers - 1 + (slot / shape_.routers);
      }
    }
    return local(member, shape_.slot(group, next_group, drawn) % shape_.routers);
  }

 private:
  [[nodiscard]] std::uint32_t local(std::uint32_t from, std::uint32_t to) const {
    return shape_.hosts_per_router + (to < from ? to : to - 1);
  }

  Shape shape_;
  bool valiant_;
};

Shape shape_of(const DragonflyOptions& options) {
  const std::int64_t groups = options.groups;
  const std::int64_t routers = options.routers_per_group;
  require_between(groups, 2, kMaxHosts, "dragonfly: groups");
  require_between(routers, 1, kMaxHosts, "dragonfly: routers_per_group");
  require_between(options.hosts_per_router, 1, kMaxHosts, "dragonfly: hosts_per_router");
  require_between(groups * routers * options.hosts_per_router, 1, kMaxHosts, "the number of hosts");
  const std::int64_t fewest = (groups - 2 + routers) / routers;
  const std::int64_t each = options.global_links_per_router.value_or(fewest);
  require_between(each, fewest, std::max<std::int64_t>(fewest, 1024),
                  "dragonfly: to join all the groups, global_links_per_router");
  require_between(groups * routers * ((2 * options.hosts_per_router) + routers - 1 + each), 1,
                  kMaxLinks, "the number of links");
  return {static_cast<std::uint32_t>(groups), static_cast<std::uint32_t>(routers),
          static_cast<std::uint32_t>(options.hosts_per_router),
          static_cast<std::uint32_t>(routers * each / (groups - 1))};
}

}  // namespace

Topology dragonfly(const DragonflyOptions& options) {
  const Shape shape = shape_of(options);
  std::vector<LinkSpec> links;
  SwitchGraph graph;
  graph.node_names = numbered_nodes(shape.hosts(), std::int64_t{shape.groups} * shape.routers);
  const auto begin_node = [&] {
    graph.first_link.push_back(static_cast<std::uint32_t>(links.size()));
  };
  const auto add_port = [&](NodeId target, const LinkSpec& link) {
    graph.link_target.push_back(target);
    links.push_back(link);
  };
  for (std::uint32_t host = 0; host < shape.hosts(); ++host) {
    begin_node();
    add_port({shape.hosts() + (host / shape.hosts_per_router)}, options.link);
  }
  for (std::uint32_t router = 0; router < shape.groups * shape.routers; ++router) {
    const std::uint32_t group = router / shape.routers;
    const std::uint32_t member = router % shape.routers;
    begin_node();
    for (std::uint32_t host = 0; host < shape.hosts_per_router; ++host) {
      add_port({(router * shape.hosts_per_router) + host}, options.link);
    }
    for (std::uint32_t other = 0; other + 1 < shape.routers; ++other) {
      add_port(shape.router(group, other < member ? other : other + 1), options.link);
    }
    for (std::uint32_t slot = member; slot < shape.slots(); slot += shape.routers) {
      const std::uint32_t far = shape.far_group(group, slot);
      const std::uint32_t back = shape.slot(far, group, slot / (shape.groups - 1));
      add_port(shape.router(far, back % shape.routers), options.global_link.value_or(options.link));
    }
  }
  begin_node();
  graph.router = std::make_unique<DragonflyRouter>(shape, options.valiant);
  return {shape.hosts(), std::move(links), std::move(graph)};
}

}  // namespace tickwise::net
