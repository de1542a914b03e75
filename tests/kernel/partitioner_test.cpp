#include "kernel/partitioner.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace tickwise::detail {
namespace {

/// Entities and two-way links, without any behaviour.
struct Sketch {
  Layout layout;

  const GroupLayout& add(std::uint32_t size) {
    layout.groups.push_back(
        {.name = "", .size = size, .first_id = layout.id_count, .make_store = {}});
    layout.id_count += size;
    return layout.groups.back();
  }

  void join(const GroupLayout& a, std::uint32_t i, const GroupLayout& b, std::uint32_t j,
            Duration delay) {
    layout.links.push_back({.from = a.id(i), .to = {&b, j}, .delay = delay});
    layout.links.push_back({.from = b.id(j), .to = {&a, i}, .delay = delay});
  }

  [[nodiscard]] std::vector<std::uint32_t> partitions(const GroupLayout& group) const {
    std::vector<std::uint32_t> found(group.size);
    for (std::uint32_t i = 0; i < group.size; ++i) {
      found[i] = layout.place(group, i).partition;
    }
    return found;
  }
};

TEST(Partitioner, CutsAFatTreeByPodAndDealsOutTheCore) {
  Sketch sketch;
  const GroupLayout& hosts = sketch.add(16);
  const GroupLayout& edges = sketch.add(8);
  const GroupLayout& aggregations = sketch.add(8);
  const GroupLayout& cores = sketch.add(4);
  for (std::uint32_t i = 0; i < 16; ++i) {
    sketch.join(hosts, i, edges, i / 2, 1_us);
    sketch.join(edges, i / 2, aggregations, (i / 4 * 2) + (i % 2), 1_us);
    sketch.join(aggregations, i / 2, cores, i % 4, 1_us);
  }
  assign_partitions(sketch.layout, 2, {});
  const std::vector<std::uint32_t> by_pod{0, 0, 0, 0, 1, 1, 1, 1};
  EXPECT_EQ(sketch.partitions(edges), by_pod);
  EXPECT_EQ(sketch.partitions(aggregations), by_pod);
  EXPECT_EQ(std::ranges::count(sketch.partitions(cores), 0U), 2);
  EXPECT_EQ(sketch.layout.lookahead, Ticks{1000});
}

TEST(Partitioner, KeepsShortLinksInsideWhenThatLeavesABalance) {
  Sketch sketch;
  const GroupLayout& ring = sketch.add(64);
  for (std::uint32_t i = 0; i < 64; ++i) {
    sketch.join(ring, i, ring, (i + 1) % 64, i % 4 == 1 ? 1_us : 1_ns);
  }
  assign_partitions(sketch.layout, 2, {});
  EXPECT_EQ(sketch.layout.lookahead, Ticks{1000});
  EXPECT_EQ(std::ranges::count(sketch.partitions(ring), 0U), 32);
}

TEST(Partitioner, NeverSplitsEntitiesJoinedByZeroDelay) {
  Sketch sketch;
  const GroupLayout& chain = sketch.add(10);
  for (std::uint32_t i = 1; i < 10; ++i) {
    sketch.join(chain, i - 1, chain, i, 0_s);
  }
  assign_partitions(sketch.layout, 4, [](EntityId id) { return static_cast<std::uint32_t>(id); });
  EXPECT_EQ(sketch.layout.partition_count, 1);
}

}  // namespace
}  // namespace tickwise::detail
