#include "tickwise/net/edge_list.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/require.hpp"
#include "net/wiring.hpp"

namespace tickwise::net {
namespace {

constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
constexpr std::int64_t kMaxTableEntries = 100'000'000;
constexpr std::int64_t kMaxSearchSteps = 4'000'000'000;

/// Stores the ports on the shortest paths from each node to each target. A *stub*, a host with one
/// cable to a switch, is neither: it is reached through its switch, which keeps the table small.
class TableRouter final : public Router {
 public:
  TableRouter(const SwitchGraph& graph, std::uint32_t host_count)
      : row_of_(graph.node_count(), kNone), hosts_(host_count) {
    std::vector<NodeId> nodes;  // by row
    for (std::uint32_t node = 0; node < graph.node_count(); ++node) {
      const std::uint32_t first = graph.first_link[node];
      if (node >= host_count || graph.first_link[node + 1] != first + 1 ||
          graph.link_target[first].index < host_count) {
        row_of_[node] = row_count_++;
        nodes.push_back({node});
      }
    }

    std::vector<std::vector<Step>> steps(row_count_);
    std::vector<std::uint32_t> target_rows;
    std::int64_t step_count = 0;
    for (std::uint32_t row = 0; row < row_count_; ++row) {
      const NodeId node = nodes[row];
      const auto target = static_cast<std::uint32_t>(target_rows.size());
      bool is_target = node.index < host_count;
      if (is_target) {
        hosts_[node.index] = {target, node, kNoRoute};
      }
      const std::uint32_t first = graph.first_link[node.index];
      for (std::uint32_t port = 0; first + port < graph.first_link[node.index + 1]; ++port) {
        const std::uint32_t peer = graph.link_target[first + port].index;
        if (row_of_[peer] == kNone) {
          hosts_[peer] = {target, node, port};
          is_target = true;
        } else {
          steps[row].push_back({port, row_of_[peer], peer >= host_count});
          ++step_count;
        }
      }
      if (is_target) {
        target_rows.push_back(row);
      }
    }

    if (std::ssize(target_rows) * row_count_ > kMaxTableEntries ||
        std::ssize(target_rows) * step_count > kMaxSearchSteps) {
      refuse("the routes to {} places among {} nodes and {} links are too many to store",
             target_rows.size(), row_count_, step_count);
    }
    for (const std::uint32_t row : target_rows) {
      add_target(row, steps);
    }
  }

  [[nodiscard]] std::uint32_t next_port(NodeId node, HostId destination,
                                        std::uint64_t entropy) const override {
    const Attachment& host = hosts_[destination.index];
    const std::uint32_t row = row_of_[node.index];
    if (row == kNone) {
      return 0;
    }
    if (node == host.node) {
      return host.port;
    }
    const Choice choice = table_[(std::size_t{host.target} * row_count_) + row];
    return choice.count == 0
               ? kNoRoute
               : ports_[choice.first + pick_among_equals(node, entropy, choice.count)];
  }

 private:
  struct Step {
    std::uint32_t port;
    std::uint32_t row;
    bool to_switch;
  };
  struct Attachment {
    std::uint32_t target = 0;
    NodeId node;
    std::uint32_t port = 0;
  };
  /// A range of `ports_`.
  struct Choice {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// Hops from every row to `target`. Only switches pass packets on.
  [[nodiscard]] std::vector<std::uint32_t> distances(
      std::uint32_t target, std::span<const std::vector<Step>> steps) const {
    std::vector<std::uint32_t> distance(row_count_, kNone);
    std::vector<std::uint32_t> queue{target};
    distance[target] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::uint32_t row = queue[next];
      for (const Step& step : steps[row]) {
        if (distance[step.row] == kNone) {
          distance[step.row] = distance[row] + 1;
          if (step.to_switch) {
            queue.push_back(step.row);
          }
        }
      }
    }
    return distance;
  }

  void add_target(std::uint32_t target, std::span<const std::vector<Step>> steps) {
    const std::vector<std::uint32_t> distance = distances(target, steps);
    std::vector<std::uint32_t> ports;
    for (std::uint32_t row = 0; row < row_count_; ++row) {
      ports.clear();
      for (const Step& step : steps[row]) {
        if (distance[step.row] < distance[row] && (step.to_switch || step.row == target)) {
          ports.push_back(step.port);
        }
      }
      // Most targets are reached through the same ports as the one before.
      Choice choice = table_.size() < row_count_ ? Choice{} : table_[table_.size() - row_count_];
      if (!std::ranges::equal(ports, std::span(ports_).subspan(choice.first, choice.count))) {
        choice = {static_cast<std::uint32_t>(ports_.size()),
                  static_cast<std::uint32_t>(ports.size())};
        ports_.insert(ports_.end(), ports.begin(), ports.end());
      }
      table_.push_back(choice);
    }
  }

  std::vector<std::uint32_t> row_of_;  ///< by node; `kNone` for a stub
  std::uint32_t row_count_ = 0;
  std::vector<Attachment> hosts_;
  std::vector<Choice> table_;  ///< by target, then row
  std::vector<std::uint32_t> ports_;
};

}  // namespace

std::unique_ptr<const Router> shortest_paths(const SwitchGraph& graph, std::uint32_t host_count) {
  return std::make_unique<TableRouter>(graph, host_count);
}

Topology from_edges(std::int64_t host_count, std::vector<std::string> node_names,
                    std::span<const Cable> cables) {
  require_between(host_count, 1, std::min(kMaxHosts, std::ssize(node_names)),
                  "from_edges: the number of hosts");
  require_between(2 * std::ssize(cables), 2, kMaxLinks, "from_edges: the number of links");
  for (std::size_t i = 0; i < cables.size(); ++i) {
    const auto& [a, b, link] = cables[i];
    try {
      require_between(std::max(a, b).index, 0, std::ssize(node_names) - 1, "a node");
      if (a == b) {
        refuse(R"(it joins "{}" to itself)", node_names[a.index]);
      }
      require_positive(link.bandwidth.bits_per_second, "bandwidth");
      require_at_least(link.latency.seconds, 0, "latency");
    } catch (const InputError& error) {
      refuse("from_edges: edge {}: {}", i, error.what());
    }
  }
  const auto hosts = static_cast<std::uint32_t>(host_count);
  Wiring wiring(std::move(node_names), cables);
  for (std::uint32_t host = 0; host < hosts; ++host) {
    if (wiring.graph.first_link[host] == wiring.graph.first_link[host + 1]) {
      refuse(R"(from_edges: host "{}" is on no edge)", wiring.graph.node_names[host]);
    }
  }
  wiring.graph.router = shortest_paths(wiring.graph, hosts);
  return {hosts, std::move(wiring.links), std::move(wiring.graph)};
}

}  // namespace tickwise::net
