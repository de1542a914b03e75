#include "tickwise/net/trees.hpp"

#include <cmath>
#include <string_view>
#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "net/wiring.hpp"

namespace tickwise::net {
namespace {

/// Each switch of a tree has a run of consecutive hosts below it, split evenly among its first
/// ports. Any other destination is reached through any of the remaining ports.
class TreeRouter final : public Router {
 public:
  /// Multiplying by 2^42 / n, rounded up, divides exactly for any count of hosts up to 2^21.
  static constexpr unsigned kReciprocalBits = 42;

  struct Rule {
    std::uint32_t first_host = 0;
    std::uint32_t hosts = 0;
    std::uint32_t down_ports = 0;
    std::uint32_t up_ports = 1;
    std::uint64_t ports_per_host = 0;  ///< in fixed point
  };

  /// `ways` is, for each node, the number of paths that lead up to its tier from one host.
  TreeRouter(std::vector<Rule> rules, std::vector<std::uint32_t> ways)
      : rules_(std::move(rules)), ways_(std::move(ways)) {}

  [[nodiscard]] std::uint32_t next_port(NodeId node, HostId destination,
                                        std::uint64_t entropy) const override {
    const Rule& rule = rules_[node.index];
    const std::uint32_t offset = destination.index - rule.first_host;
    const auto down = static_cast<std::uint32_t>((offset * rule.ports_per_host) >> kReciprocalBits);
    const std::uint32_t up = rule.down_ports + pick_among_equals(node, entropy, rule.up_ports);
    // Up or down is a coin toss to the branch predictor, so select by mask.
    const std::uint32_t is_below = 0U - static_cast<std::uint32_t>(offset < rule.hosts);
    return (down & is_below) | (up & ~is_below);
  }

  /// Destination mod k (Gomez et al., 2007): each tier uses the next digit of the host's number.
  [[nodiscard]] std::uint32_t fixed_port(NodeId node, HostId destination) const override {
    const Rule& rule = rules_[node.index];
    return destination.index - rule.first_host < rule.hosts
               ? next_port(node, destination, 0)
               : rule.down_ports + (destination.index / ways_[node.index] % rule.up_ports);
  }

 private:
  std::vector<Rule> rules_;
  std::vector<std::uint32_t> ways_;
};

/// Builds a tree from the hosts upwards, so that every switch's down ports come first.
class TreeBuilder {
 public:
  struct Tier {
    std::string_view name;
    std::int64_t switches;
    std::int64_t hosts_below;
    std::int64_t down_ports;
    std::int64_t up_ports;
    std::int64_t switches_per_block = 1;  ///< consecutive switches that cover the same hosts
  };

  TreeBuilder(std::int64_t hosts, std::int64_t other_cables) : hosts_(hosts) {
    require_between(hosts_, 1, kMaxHosts, "the number of hosts");
    require_between(2 * (hosts + other_cables), 1, kMaxLinks, "the number of links");
    names_ = numbered_nodes(hosts);
    rules_.resize(names_.size());
    ways_.resize(names_.size(), 1);
  }

  /// Returns the number of the tier's first node.
  std::int64_t add(const Tier& tier) {
    const auto hosts_per_port = static_cast<std::uint64_t>(tier.hosts_below / tier.down_ports);
    const std::uint64_t one = std::uint64_t{1} << TreeRouter::kReciprocalBits;
    ways_.insert(ways_.end(), narrow(tier.switches), ways_.back() * rules_.back().up_ports);
    for (std::int64_t i = 0; i < tier.switches; ++i) {
      names_.push_back(formatted("{}{}", tier.name, i));
      rules_.push_back({.first_host = narrow(i / tier.switches_per_block * tier.hosts_below),
                        .hosts = narrow(tier.hosts_below),
                        .down_ports = narrow(tier.down_ports),
                        .up_ports = narrow(tier.up_ports),
                        .ports_per_host = (one + hosts_per_port - 1) / hosts_per_port});
    }
    return std::ssize(names_) - tier.switches;
  }

  /// Adds the lowest tier, and the cables to its hosts.
  std::int64_t add_access(std::string_view name, std::int64_t switches, std::int64_t up_ports,
                          LinkSpec link) {
    const std::int64_t each = hosts_ / switches;
    const std::int64_t first = add({name, switches, each, each, up_ports});
    for (std::int64_t host = 0; host < hosts_; ++host) {
      join(host, first + (host / each), link);
    }
    return first;
  }

  void join(std::int64_t lower, std::int64_t upper, LinkSpec link) {
    cables_.push_back({{narrow(lower)}, {narrow(upper)}, link});
  }

  Topology finish() && {
    Wiring wiring(std::move(names_), cables_);
    wiring.graph.router = std::make_unique<TreeRouter>(std::move(rules_), std::move(ways_));
    return {narrow(hosts_), std::move(wiring.links), std::move(wiring.graph)};
  }

 private:
  static std::uint32_t narrow(std::int64_t number) { return static_cast<std::uint32_t>(number); }

  std::int64_t hosts_;
  std::vector<std::string> names_;
  std::vector<TreeRouter::Rule> rules_;
  std::vector<std::uint32_t> ways_;
  std::vector<Cable> cables_;
};

}  // namespace

Topology fat_tree(const FatTreeOptions& options) {
  const std::int64_t k = options.k;
  if (k < 2 || k > 200 || k % 2 != 0) {
    refuse("fat_tree: k must be an even number from 2 to 200, got {}", k);
  }
  const std::int64_t half = k / 2;
  const double per_edge = static_cast<double>(half) * options.oversubscription;
  if (!(per_edge >= 1) || per_edge > kMaxHosts ||
      std::abs(per_edge - std::round(per_edge)) > 1e-9) {
    refuse("fat_tree: oversubscription times k/2 must be a whole number of hosts, got {} x {}",
           options.oversubscription, half);
  }
  const std::int64_t per_pod = half * std::llround(per_edge);

  TreeBuilder tree(k * per_pod, 2 * k * half * half);
  const std::int64_t edges = tree.add_access("edge", k * half, half, options.link);
  const std::int64_t aggregations = tree.add({"aggregation", k * half, per_pod, half, half, half});
  const std::int64_t cores = tree.add({"core", half * half, k * per_pod, k, 0, half * half});
  for (std::int64_t i = 0; i < k * half; ++i) {
    for (std::int64_t port = 0; port < half; ++port) {
      tree.join(edges + i, aggregations + (i / half * half) + port, options.link);
    }
  }
  for (std::int64_t i = 0; i < k * half; ++i) {
    for (std::int64_t port = 0; port < half; ++port) {
      tree.join(aggregations + i, cores + (i % half * half) + port, options.link);
    }
  }
  return std::move(tree).finish();
}

Topology leaf_spine(const LeafSpineOptions& options) {
  const auto& [leaves, spines, hosts_per_leaf, link, uplink] = options;
  require_between(leaves, 1, kMaxHosts, "leaf_spine: leaves");
  require_between(spines, 1, kMaxHosts, "leaf_spine: spines");
  require_between(hosts_per_leaf, 1, kMaxHosts, "leaf_spine: hosts_per_leaf");
  TreeBuilder tree(leaves * hosts_per_leaf, leaves * spines);
  const std::int64_t first_leaf = tree.add_access("leaf", leaves, spines, link);
  const std::int64_t first_spine =
      tree.add({"spine", spines, leaves * hosts_per_leaf, leaves, 0, spines});
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) {
    for (std::int64_t spine = 0; spine < spines; ++spine) {
      tree.join(first_leaf + leaf, first_spine + spine, uplink.value_or(link));
    }
  }
  return std::move(tree).finish();
}

Topology star(const StarOptions& options) {
  require_between(options.hosts, 1, kMaxHosts, "star: hosts");
  TreeBuilder tree(options.hosts, 0);
  tree.add_access("switch", 1, 0, options.link);
  return std::move(tree).finish();
}

Topology dumbbell(const DumbbellOptions& options) {
  require_between(options.pairs, 1, kMaxHosts / 2, "dumbbell: pairs");
  TreeBuilder tree(2 * options.pairs, 1);
  const std::int64_t left = tree.add_access("switch", 2, 1, options.link);
  tree.join(left, left + 1, options.bottleneck.value_or(options.link));
  return std::move(tree).finish();
}

}  // namespace tickwise::net
