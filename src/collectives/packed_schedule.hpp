#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tickwise/collectives/stored_schedule.hpp"
#include "tickwise/kernel/detail/memory_block.hpp"

namespace tickwise::collectives {

/// Step graphs, laid out for running.
class PackedSchedule final : public Schedule {
 public:
  explicit PackedSchedule(std::uint32_t ranks) : ranks_(ranks) { extent_.ranks = ranks; }

  /// If the dependencies go round in a circle, returns a step that is on it.
  std::optional<std::uint32_t> set(std::uint32_t rank, const StepGraph& graph);
  [[nodiscard]] StepGraph graph(std::uint32_t rank) const;

  [[nodiscard]] Extent extent() const override { return extent_; }
  [[nodiscard]] std::unique_ptr<Cursor> cursor(std::uint32_t rank) const override;

 private:
  struct Packed {
    std::uint64_t amount = 0;  ///< bytes, or the bits of a time
    std::uint32_t peer = 0;
    std::uint32_t tag = 0;
    std::uint32_t first_follower = 0;
    Step::Kind kind{};
    std::uint8_t cpu = 0;
    std::uint8_t nic = 0;
    bool reports_beginning = false;
  };

  struct Rank {
    std::span<Packed> steps;  ///< and one more, where the followers end
    /// Twice the later step, plus one if it waits only for the beginning.
    std::span<std::uint32_t> followers;
    std::vector<std::uint32_t> prerequisites;  ///< a count for each step

    [[nodiscard]] Step step(std::uint32_t id) const;
    [[nodiscard]] std::span<const std::uint32_t> followers_of(std::uint32_t id) const {
      return {followers.data() + steps[id].first_follower,
              followers.data() + steps[id + 1].first_follower};
    }
    [[nodiscard]] std::optional<std::uint32_t> find_circle() const;
  };
  class RankCursor;

  /// A replay reads a little of every rank in turn, which on small pages is mostly page walks.
  template <class Item>
  std::span<Item> on_huge_pages(std::size_t count);

  std::vector<detail::MemoryBlock> blocks_;
  std::span<std::byte> unused_;
  std::vector<Rank> ranks_;
  Extent extent_;
};

}  // namespace tickwise::collectives
