#include <algorithm>

#include "core/require.hpp"
#include "tickwise/collectives/goal.hpp"
#include "tickwise/collectives/stored_schedule.hpp"

namespace tickwise::collectives {
namespace {

std::int64_t number_or_any(std::uint32_t number) {
  return number == kAny ? -1 : std::int64_t{number};
}

void write(fmt::memory_buffer& text, const StepGraph& graph, const GoalOptions& options) {
  const fmt::appender out(text);
  std::uint32_t label = 0;
  for (const StepGraph::Node& node : graph.nodes()) {
    const double nanoseconds = node.time.seconds * 1e9;
    if (node.kind != Step::Kind::compute) {
      const bool sends = node.kind == Step::Kind::send;
      fmt::format_to(out, "l{}: {} {}b {} {} tag {}", ++label, sends ? "send" : "recv", node.size,
                     sends ? "to" : "from", number_or_any(node.peer), number_or_any(node.tag));
    } else if (options.exact_times) {
      fmt::format_to(out, "l{}: calc {:.15g}", ++label, nanoseconds);
    } else {
      fmt::format_to(out, "l{}: calc {:.0f}", ++label, nanoseconds);
    }
    if (node.cpu != 0 || node.nic != 0) {
      fmt::format_to(out, " cpu {}", node.cpu);
    }
    if (node.nic != 0) {
      fmt::format_to(out, " nic {}", node.nic);
    }
    text.push_back('\n');
  }
  for (const StepGraph::Edge& edge : graph.edges()) {
    fmt::format_to(out, "l{} {}requires l{}\n", edge.later + 1, edge.on_beginning ? "i" : "",
                   edge.earlier + 1);
  }
}

}  // namespace

std::string to_goal(const Schedule& schedule, const GoalOptions& options) {
  const std::uint32_t ranks = schedule.extent().ranks;
  fmt::memory_buffer text;
  const auto require_room = [](std::size_t bytes) {
    if (bytes > kMaxGoalBytes) {
      refuse("the GOAL text would be larger than the limit of 1 GiB");
    }
  };
  // The shortest of three ranks stands for all, with a margin, to refuse a hopeless case early.
  std::size_t shortest = kMaxGoalBytes;
  for (const std::uint32_t rank : {1 % ranks, ranks / 2, ranks - 1}) {
    write(text, graph_of(schedule, rank), options);
    shortest = std::min(shortest, text.size());
    text.clear();
  }
  require_room(shortest * ranks / 2);

  fmt::format_to(fmt::appender(text), "num_ranks {}\n", ranks);
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    fmt::format_to(fmt::appender(text), "\nrank {} {{\n", rank);
    write(text, graph_of(schedule, rank), options);
    fmt::format_to(fmt::appender(text), "}}\n");
    require_room(text.size());
    options.after_each_rank();
  }
  return fmt::to_string(text);
}

}  // namespace tickwise::collectives
