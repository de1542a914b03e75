#include "net/wiring.hpp"

#include <numeric>
#include <utility>

#include "core/formatted.hpp"

namespace tickwise::net {

Wiring::Wiring(std::vector<std::string> node_names, std::span<const Cable> cables)
    : links(2 * cables.size()) {
  graph.node_names = std::move(node_names);
  graph.link_target.resize(links.size());
  graph.first_link.resize(graph.node_names.size() + 1);
  for (const Cable& cable : cables) {
    ++graph.first_link[cable.a.index + 1];
    ++graph.first_link[cable.b.index + 1];
  }
  std::partial_sum(graph.first_link.begin(), graph.first_link.end(), graph.first_link.begin());

  std::vector<std::uint32_t> next_link = graph.first_link;
  for (const Cable& cable : cables) {
    for (const auto& [from, to] : {std::pair(cable.a, cable.b), std::pair(cable.b, cable.a)}) {
      const std::uint32_t link = next_link[from.index]++;
      links[link] = cable.link;
      graph.link_target[link] = to;
    }
  }
}

std::vector<std::string> numbered_nodes(std::int64_t hosts, std::int64_t switches) {
  std::vector<std::string> names;
  names.reserve(static_cast<std::size_t>(hosts + switches));
  for (std::int64_t node = 0; node < hosts + switches; ++node) {
    names.push_back(node < hosts ? formatted("host{}", node) : formatted("switch{}", node - hosts));
  }
  return names;
}

}  // namespace tickwise::net
