#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

/// One rank's sends, receives and computations, and which waits for which.
class StepGraph {
 public:
  struct Node {
    std::uint64_t size = 0;  ///< bytes
    Duration time{};
    std::uint32_t peer = 0;
    std::uint32_t tag = 0;
    Step::Kind kind = Step::Kind::compute;
    std::uint8_t cpu = 0;
    std::uint8_t nic = 0;
  };

  struct Edge {
    std::uint32_t earlier = 0;
    std::uint32_t later = 0;
    /// The later step waits only until the earlier one has begun.
    bool on_beginning = false;
  };

  /// Returns the step's number.
  std::uint32_t add(const Node& node);
  void add(const Edge& edge);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Edge> edges() const { return edges_; }

 private:
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

/// Throws unless a schedule of that many ranks can have the step.
void require_valid(const StepGraph::Node& node, std::uint32_t ranks);

/// A schedule that is held in memory, with a graph for each rank. A circle of dependencies is an
/// error.
std::shared_ptr<const Schedule> stored_schedule(std::vector<StepGraph> graphs);

/// One rank of a schedule, written out.
StepGraph graph_of(const Schedule& schedule, std::uint32_t rank);

}  // namespace tickwise::collectives
