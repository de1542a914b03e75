#include "kernel/partitioner.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace tickwise::detail {
namespace {

constexpr std::uint32_t kUnplaced = std::numeric_limits<std::uint32_t>::max();

struct Edge {
  Ticks delay;
  std::uint32_t from;
  std::uint32_t to;
};

/// Sets of entities that must share a partition, each named by its lowest id. An entity weighs one,
/// plus one for each link that it receives on.
class Clusters {
 public:
  Clusters(std::uint32_t id_count, std::span<const Edge> edges)
      : parent_(id_count), weight_(id_count, 1) {
    std::ranges::iota(parent_, 0U);
    for (const Edge& edge : edges) {
      ++weight_[edge.to];
    }
  }

  std::uint32_t find(std::uint32_t id) {
    while (parent_[id] != id) {
      id = parent_[id] = parent_[parent_[id]];
    }
    return id;
  }

  /// Returns the weight of the joined cluster.
  std::uint64_t join(const Edge& edge) {
    const auto [low, high] = std::minmax({find(edge.from), find(edge.to)});
    if (low != high) {
      parent_[high] = low;
      weight_[low] += weight_[high];
    }
    return weight_[low];
  }

  [[nodiscard]] bool is_root(std::uint32_t id) const { return parent_[id] == id; }
  [[nodiscard]] std::uint64_t weight(std::uint32_t root) const { return weight_[root]; }

 private:
  std::vector<std::uint32_t> parent_;
  std::vector<std::uint64_t> weight_;
};

/// Joins the ends of every zero-delay link. It joins those of other short links too, which
/// lengthens the lookahead, for as long as no cluster outweighs `heaviest`. `edges` are in order of
/// delay.
Clusters contract(std::uint32_t id_count, std::span<const Edge> edges, std::uint64_t heaviest) {
  Clusters trial(id_count, edges);
  const auto too_much = std::ranges::find_if(
      edges, [&](const Edge& edge) { return trial.join(edge) > heaviest && edge.delay.count > 0; });
  const Ticks shortest_cut = too_much == edges.end() ? Ticks::never() : too_much->delay;
  Clusters clusters(id_count, edges);
  for (const Edge& edge : edges) {
    if (edge.delay < shortest_cut) {
      clusters.join(edge);
    }
  }
  return clusters;
}

/// Cuts the largest group into blocks of consecutive members, since neighbours tend to be numbered
/// together. Other clusters then follow most of their placed neighbours, nearest first. On a fat
/// tree that cuts by pod, and deals out the core evenly.
class Placer {
 public:
  Placer(Clusters& clusters, std::span<const Edge> edges, std::uint32_t id_count,
         std::uint32_t parts)
      : clusters_(clusters),
        capacity_((id_count + edges.size()) / parts * 11 / 10),
        partition_(id_count, kUnplaced),
        reached_(id_count),
        load_(parts) {
    for (const Edge& edge : edges) {
      const std::uint32_t from = clusters.find(edge.from);
      const std::uint32_t to = clusters.find(edge.to);
      if (from != to) {
        adjacent_.emplace_back(from, to);
        adjacent_.emplace_back(to, from);
      }
    }
    std::ranges::sort(adjacent_);
  }

  /// Returns the partition of each cluster, by its name.
  std::vector<std::uint32_t> place(const Layout& layout) && {
    std::vector<const GroupLayout*> groups;
    groups.reserve(layout.groups.size());
    for (const GroupLayout& group : layout.groups) {
      groups.push_back(&group);
    }
    std::ranges::stable_sort(groups, std::greater{}, &GroupLayout::size);
    for (const GroupLayout* group : groups) {
      if (group->size >= load_.size()) {
        follow(cut_into_blocks(group->first_id, group->size));
      }
    }
    cut_into_blocks(1, layout.id_count - 1);
    return std::move(partition_);
  }

 private:
  using Pair = std::pair<std::uint32_t, std::uint32_t>;

  [[nodiscard]] std::span<const Pair> neighbours(std::uint32_t cluster) const {
    return {std::ranges::lower_bound(adjacent_, cluster, {}, &Pair::first),
            std::ranges::upper_bound(adjacent_, cluster, {}, &Pair::first)};
  }

  void put(std::uint32_t cluster, std::size_t partition) {
    partition_[cluster] = static_cast<std::uint32_t>(partition);
    load_[partition] += clusters_.weight(cluster);
  }

  /// Places the clusters of a range of entities that have no place yet, and returns them.
  std::vector<std::uint32_t> cut_into_blocks(std::uint32_t first_id, std::uint32_t count) {
    std::vector<std::uint32_t> found;
    std::uint64_t total = 0;
    for (std::uint32_t id = first_id; id < first_id + count; ++id) {
      const std::uint32_t cluster = clusters_.find(id);
      if (!reached_[cluster]) {
        reached_[cluster] = true;
        found.push_back(cluster);
        total += clusters_.weight(cluster);
      }
    }
    const std::uint64_t block = (total + load_.size() - 1) / load_.size();
    std::uint64_t before = 0;
    for (const std::uint32_t cluster : found) {
      put(cluster, (before + (clusters_.weight(cluster) / 2)) / block);
      before += clusters_.weight(cluster);
    }
    return found;
  }

  /// A breadth-first search from placed clusters, which places each that it meets.
  void follow(std::vector<std::uint32_t> queue) {
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const std::uint32_t cluster = queue[next];
      if (partition_[cluster] == kUnplaced) {
        put(cluster, favourite(cluster));
      }
      for (const Pair& pair : neighbours(cluster)) {
        if (!reached_[pair.second]) {
          reached_[pair.second] = true;
          queue.push_back(pair.second);
        }
      }
    }
  }

  /// Of the partitions that are not full, the one with most neighbours, and then the lightest.
  [[nodiscard]] std::size_t favourite(std::uint32_t cluster) const {
    std::vector<std::int64_t> votes(load_.size());
    for (const Pair& pair : neighbours(cluster)) {
      if (partition_[pair.second] != kUnplaced) {
        ++votes[partition_[pair.second]];
      }
    }
    const auto rank = [&](std::size_t p) {
      return std::tuple(load_[p] > capacity_, -votes[p], load_[p]);
    };
    std::size_t best = 0;
    for (std::size_t p = 1; p < load_.size(); ++p) {
      best = rank(p) < rank(best) ? p : best;
    }
    return best;
  }

  Clusters& clusters_;
  std::uint64_t capacity_;
  std::vector<Pair> adjacent_;  ///< sorted pairs of clusters, one each way for each link
  std::vector<std::uint32_t> partition_;
  std::vector<bool> reached_;
  std::vector<std::uint64_t> load_;
};

std::vector<Edge> edges_by_delay(const Layout& layout) {
  std::vector<Edge> edges;
  edges.reserve(layout.links.size());
  for (const LinkLayout& link : layout.links) {
    edges.push_back({layout.timebase.round(link.delay), static_cast<std::uint32_t>(link.from),
                     link.to.group->first_id + link.to.index});
  }
  std::ranges::stable_sort(edges, {}, &Edge::delay);
  return edges;
}

/// Gives each entity the partition of its cluster and a slot. Empty partitions get no number.
void record_places(Layout& layout, Clusters& clusters, std::span<const std::uint32_t> chosen,
                   std::uint32_t parts) {
  std::vector<std::uint32_t> numbers(parts, kUnplaced);
  layout.partition_count = 0;
  layout.places.resize(layout.id_count);
  for (GroupLayout& group : layout.groups) {
    const auto places = std::span(layout.places).subspan(group.first_id, group.size);
    std::vector<std::uint32_t> sizes(parts);
    for (std::uint32_t index = 0; index < group.size; ++index) {
      std::uint32_t& number = numbers[chosen[clusters.find(group.first_id + index)]];
      if (number == kUnplaced) {
        number = layout.partition_count++;
      }
      places[index] = {number, sizes[number]++};
    }
    group.block = sizes[0];
    for (std::uint32_t index = 0; index < group.size && group.block != 0; ++index) {
      if (places[index].partition != index / group.block) {
        group.block = 0;
      }
    }
  }
}

}  // namespace

void assign_partitions(Layout& layout, std::uint32_t parts,
                       const std::function<std::uint32_t(EntityId)>& placement) {
  Ticks lookahead = Ticks::never();
  for (const GroupLayout& group : layout.groups) {
    lookahead = std::min(lookahead, group.calls_host ? Ticks{0} : group.minimum_delay);
  }
  if (parts == 1 || lookahead.count == 0 || layout.id_count == 1) {
    return;
  }

  const std::vector<Edge> edges = edges_by_delay(layout);
  const std::uint64_t heaviest = placement ? 0 : (layout.id_count + edges.size()) / parts / 4;
  Clusters clusters = contract(layout.id_count, edges, heaviest);
  std::vector<std::uint32_t> chosen(layout.id_count);
  if (placement) {
    for (std::uint32_t id = 1; id < layout.id_count; ++id) {
      chosen[id] = clusters.is_root(id) ? placement(EntityId{id}) % parts : kUnplaced;
    }
  } else {
    chosen = Placer(clusters, edges, layout.id_count, parts).place(layout);
  }
  record_places(layout, clusters, chosen, parts);

  for (const Edge& edge : edges) {
    if (layout.places[edge.from].partition != layout.places[edge.to].partition) {
      lookahead = std::min(lookahead, edge.delay);
    }
  }
  layout.lookahead = layout.partition_count == 1 ? Ticks::never() : lookahead;
}

}  // namespace tickwise::detail
