#include <array>

#include "core/formatted.hpp"
#include "tickwise/queueing/sample_path.hpp"

namespace tickwise::queueing {
namespace {

constexpr std::array kDisciplines{"fcfs", "ps", "lcfs", "siro", "hol"};

enum class Layout : std::uint8_t { cycle, cycle_with_loops, any };

std::vector<Branch> random_row(RandomStream& stream, Layout layout, const std::vector<Node>& nodes,
                               std::size_t from) {
  const Target next{nodes[(from + 1) % nodes.size()].name};
  if (layout == Layout::cycle) {
    return {{next, 1}};
  }
  if (layout == Layout::cycle_with_loops) {
    const double stays = stream.uniform();
    return {{{nodes[from].name}, stays}, {next, 1 - stays}};
  }
  std::vector<Branch> row;
  double total = 0;
  for (const Node& node : nodes) {
    row.push_back({{node.name}, 1 - stream.uniform()});
    total += row.back().weight;
  }
  for (Branch& branch : row) {
    branch.weight /= total;
  }
  return row;
}

}  // namespace

Network random_network(Seed seed) {
  RandomStream stream(seed, "random network");
  const auto between = [&](std::uint32_t least, std::uint32_t most) {
    return least + stream.below(most - least + 1);
  };
  Network network;
  network.add_station({.name = "station 0", .discipline = "delay"});
  for (std::uint32_t station = 1, count = between(2, 4); station < count; ++station) {
    network.add_station({.name = formatted("station {}", station),
                         .discipline = kDisciplines.at(stream.below(kDisciplines.size())),
                         .servers = between(1, 3)});
  }
  const auto layout = static_cast<Layout>(stream.below(3));
  for (std::uint32_t index = 0, count = between(1, 3); index < count; ++index) {
    JobClass job_class{.name = formatted("class {}", index),
                       .start = "station 0",
                       .population = between(3, 7),
                       .priority = 1.0 * index};
    for (std::size_t station = 0; station < network.nodes().size(); ++station) {
      const std::string& name = network.nodes()[station].name;
      job_class.service.emplace(name, Distribution::exponential(1 / (1 + (2 * stream.uniform()))));
      job_class.routing.emplace(name, random_row(stream, layout, network.nodes(), station));
    }
    network.add_class(std::move(job_class));
  }
  return network;
}

}  // namespace tickwise::queueing
