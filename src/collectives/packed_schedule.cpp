#include "collectives/packed_schedule.hpp"

#include <algorithm>
#include <bit>

#include "core/require.hpp"
#include "tickwise/core/prefetch.hpp"

namespace tickwise::collectives {
namespace {

void prefetch_ahead(const auto& items, std::size_t position, std::size_t distance) {
  prefetch(items.data() + std::min(position + distance, items.size()));
}

}  // namespace

class PackedSchedule::RankCursor final : public Cursor {
 public:
  explicit RankCursor(const Rank& rank) : rank_(&rank), waiting_for_(rank.prerequisites) {}

  void start(StepSink& ready) override {
    for (std::uint32_t id = 0; id < waiting_for_.size(); ++id) {
      if (waiting_for_[id] == 0) {
        ready.take(rank_->step(id));
      }
    }
  }
  void begin(std::uint32_t id, StepSink& ready) override { release(id, 1, ready); }
  void complete(std::uint32_t id, StepSink& ready) override {
    // The other ranks all have their turn before the next steps are needed.
    prefetch_ahead(rank_->steps, id, 8);
    prefetch_ahead(rank_->followers, rank_->steps[id].first_follower, 24);
    prefetch_ahead(waiting_for_, id, 24);
    release(id, 0, ready);
  }

 private:
  void release(std::uint32_t id, std::uint32_t on_beginning, StepSink& ready) {
    for (const std::uint32_t follower : rank_->followers_of(id)) {
      if (follower % 2 == on_beginning && --waiting_for_[follower / 2] == 0) {
        ready.take(rank_->step(follower / 2));
      }
    }
  }

  const Rank* rank_;
  std::vector<std::uint32_t> waiting_for_;
};

Step PackedSchedule::Rank::step(std::uint32_t id) const {
  const Packed& packed = steps[id];
  const bool computes = packed.kind == Step::Kind::compute;
  return {.kind = packed.kind,
          .cpu = packed.cpu,
          .nic = packed.nic,
          .reports_beginning = packed.reports_beginning,
          .id = id,
          .peer = packed.peer,
          .tag = packed.tag,
          .count = computes ? 0 : packed.amount,
          .time = {computes ? std::bit_cast<double>(packed.amount) : 0}};
}

std::optional<std::uint32_t> PackedSchedule::Rank::find_circle() const {
  std::vector<std::uint32_t> waiting = prerequisites;
  std::vector<std::uint32_t> reached;
  for (std::uint32_t id = 0; id < waiting.size(); ++id) {
    if (waiting[id] == 0) {
      reached.push_back(id);
    }
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const std::uint32_t follower : followers_of(reached[next])) {
      if (--waiting[follower / 2] == 0) {
        reached.push_back(follower / 2);
      }
    }
  }
  if (reached.size() == waiting.size()) {
    return std::nullopt;
  }
  // Every step that is left waits for another such, so going back far enough ends on a circle.
  std::vector<std::uint32_t> earlier(waiting.size());
  std::uint32_t on_circle = 0;
  for (std::uint32_t id = 0; id < waiting.size(); ++id) {
    for (const std::uint32_t follower :
         waiting[id] > 0 ? followers_of(id) : followers_of(id).first(0)) {
      earlier[follower / 2] = on_circle = id;
    }
  }
  for (std::size_t count = 0; count < waiting.size(); ++count) {
    on_circle = earlier[on_circle];
  }
  return on_circle;
}

template <class Item>
std::span<Item> PackedSchedule::on_huge_pages(std::size_t count) {
  const std::size_t bytes = ((count * sizeof(Item)) + 7) / 8 * 8;
  if (bytes > unused_.size()) {
    const std::size_t size =
        std::max(bytes, std::size_t{4096} << std::min<std::size_t>(blocks_.size(), 13));
    unused_ = {blocks_.emplace_back(size, 8).as<std::byte>(), size};
  }
  auto* const items = reinterpret_cast<Item*>(unused_.data());
  unused_ = unused_.subspan(bytes);
  std::uninitialized_value_construct_n(items, count);
  return {items, count};
}

std::optional<std::uint32_t> PackedSchedule::set(std::uint32_t rank, const StepGraph& graph) {
  Rank& packed = ranks_[rank];
  packed.steps = on_huge_pages<Packed>(graph.nodes().size() + 1);
  auto next = packed.steps.begin();
  for (const StepGraph::Node& node : graph.nodes()) {
    require_valid(node, extent_.ranks);
    const bool is_message = node.kind == Step::Kind::send || node.kind == Step::Kind::receive;
    *next++ = {is_message ? node.size : std::bit_cast<std::uint64_t>(node.time.seconds),
               node.peer,
               node.tag,
               0,
               is_message ? node.kind : Step::Kind::compute,
               node.cpu,
               node.nic};
    extent_.cpus = std::max(extent_.cpus, node.cpu + 1U);
    extent_.nics = std::max(extent_.nics, node.nic + 1U);
    if (node.kind == Step::Kind::send) {
      extent_.largest_message = std::max(extent_.largest_message, node.size);
    }
  }
  packed.prerequisites.resize(graph.nodes().size());
  for (const StepGraph::Edge& edge : graph.edges()) {
    ++packed.prerequisites[edge.later];
    ++packed.steps[edge.earlier].first_follower;
    packed.steps[edge.earlier].reports_beginning |= edge.on_beginning;
  }
  // Each step's range is filled from its end, and so ends up starting where it should.
  std::uint32_t end = 0;
  for (Packed& step : packed.steps) {
    step.first_follower = end += step.first_follower;
  }
  packed.followers = on_huge_pages<std::uint32_t>(end);
  std::for_each(graph.edges().rbegin(), graph.edges().rend(), [&](const StepGraph::Edge& edge) {
    packed.followers[--packed.steps[edge.earlier].first_follower] =
        (2 * edge.later) + (edge.on_beginning ? 1U : 0U);
  });
  return packed.find_circle();
}

StepGraph PackedSchedule::graph(std::uint32_t rank) const {
  const Rank& packed = ranks_[rank];
  StepGraph graph;
  for (std::uint32_t id = 0; id < packed.prerequisites.size(); ++id) {
    const Step step = packed.step(id);
    graph.add({step.count, step.time, step.peer, step.tag, step.kind, step.cpu, step.nic});
  }
  for (std::uint32_t id = 0; id < packed.prerequisites.size(); ++id) {
    for (const std::uint32_t follower : packed.followers_of(id)) {
      graph.add(StepGraph::Edge{id, follower / 2, follower % 2 == 1});
    }
  }
  return graph;
}

std::unique_ptr<Cursor> PackedSchedule::cursor(std::uint32_t rank) const {
  require_between(rank, 0, std::ssize(ranks_) - 1, "a rank");
  return std::make_unique<RankCursor>(ranks_[rank]);
}

}  // namespace tickwise::collectives
