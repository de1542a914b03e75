#include "tickwise/collectives/stored_schedule.hpp"

#include <algorithm>
#include <utility>

#include "collectives/packed_schedule.hpp"
#include "core/require.hpp"

namespace tickwise::collectives {
namespace {

constexpr std::size_t kMaxWrittenEdges = 20'000'000;

/// Writes out a cursor that goes in rounds.
class Recorder final : public StepSink {
 public:
  void take(const Step& step) override {
    const bool is_message = step.kind == Step::Kind::send || step.kind == Step::Kind::receive;
    ids_.push_back(step.id);
    round_.push_back(
        graph_.add({is_message ? step.count : 0, step.time, step.peer, step.tag,
                    is_message ? step.kind : Step::Kind::compute, step.cpu, step.nic}));
  }

  StepGraph record(Cursor& cursor) && {
    for (cursor.start(*this); !round_.empty();) {
      const std::vector<std::uint32_t> earlier = std::exchange(round_, {});
      for (const std::uint32_t id : std::exchange(ids_, {})) {
        cursor.complete(id, *this);
      }
      if (graph_.edges().size() + (earlier.size() * round_.size()) > kMaxWrittenEdges) {
        refuse("a rank has more than {} dependencies, which is too many to write out",
               kMaxWrittenEdges);
      }
      for (const std::uint32_t second : round_) {
        for (const std::uint32_t first : earlier) {
          graph_.add(StepGraph::Edge{first, second});
        }
      }
    }
    return std::move(graph_);
  }

 private:
  StepGraph graph_;
  std::vector<std::uint32_t> round_;
  std::vector<std::uint32_t> ids_;
};

}  // namespace

std::uint32_t StepGraph::add(const Node& node) {
  require_between(std::ssize(nodes_), 0, (1U << 30U) - 1, "the number of a rank's steps");
  nodes_.push_back(node);
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

void StepGraph::add(const Edge& edge) {
  require_between(std::max(edge.earlier, edge.later), 0, std::ssize(nodes_) - 1, "a step");
  require_between(std::ssize(edges_), 0, (1U << 31U) - 1, "the number of a rank's dependencies");
  edges_.push_back(edge);
}

void require_valid(const StepGraph::Node& node, std::uint32_t ranks) {
  require_at_least(node.time.seconds, 0, "the time of a computation");
  if (node.kind == Step::Kind::send || (node.kind == Step::Kind::receive && node.peer != kAny)) {
    require_between(node.peer, 0, ranks - 1, "the other rank");
  }
  if (node.kind == Step::Kind::send && node.tag == kAny) {
    refuse("only a receive can have any tag");
  }
}

std::shared_ptr<const Schedule> stored_schedule(std::vector<StepGraph> graphs) {
  require_between(std::ssize(graphs), 1, kMaxRanks, "the number of ranks");
  const auto schedule = std::make_shared<PackedSchedule>(static_cast<std::uint32_t>(graphs.size()));
  for (std::uint32_t rank = 0; rank < graphs.size(); ++rank) {
    if (const auto step = schedule->set(rank, std::exchange(graphs[rank], {}))) {
      refuse("rank {}: step {} depends on itself", rank, *step);
    }
  }
  return schedule;
}

StepGraph graph_of(const Schedule& schedule, std::uint32_t rank) {
  const std::unique_ptr<Cursor> cursor = schedule.cursor(rank);
  if (const auto* const packed = dynamic_cast<const PackedSchedule*>(&schedule)) {
    return packed->graph(rank);
  }
  return Recorder().record(*cursor);
}

}  // namespace tickwise::collectives
