// In round k each rank deals with those 2^k away, which suits any number of ranks.

#include <algorithm>

#include "collectives/scripts.hpp"

namespace tickwise::collectives {
namespace {

/// Copies the blocks whose number has `bit`, from their places in scratch to `packed`, or back.
Participant::AllDone pack(Participant& self, std::uint32_t bit, Range packed, bool backwards) {
  for (std::uint32_t first = bit; self.call().moves_data && first < self.size; first += 2 * bit) {
    const Range spread = self.blocks().in(Buffer::scratch, first, std::min(first + bit, self.size));
    packed.count = spread.count;
    self.copy(backwards ? packed : spread, backwards ? spread : packed);
    packed.offset += spread.count;
  }
  return self.all_done();
}

}  // namespace

/// Hensgen, Finkel and Manber (1988).
Script dissemination_barrier(Participant& self) {
  for (std::uint32_t distance = 1; distance < self.size; distance *= 2) {
    co_await self.exchange(self.ahead(distance), self.whole(Buffer::input), self.behind(distance),
                           self.whole(Buffer::output));
  }
}

/// Hillis and Steele (1986).
Script doubling_scan(Participant& self) {
  co_await self.copy(self.whole(Buffer::input), self.whole(Buffer::output));
  for (std::uint32_t distance = 1; distance < self.size; distance *= 2) {
    if (self.rank + distance < self.size) {
      self.send(self.rank + distance, self.whole(Buffer::output));
    }
    if (self.rank >= distance) {
      co_await self.receive(self.rank - distance, self.whole(Buffer::scratch));
      self.reduce(self.whole(Buffer::scratch), self.whole(Buffer::output));
    }
    co_await self.all_done();
  }
}

/// Bruck et al. (1997), as is the next.
Script bruck_allgather(Participant& self) {
  const Blocks& blocks = self.blocks();
  co_await self.copy(self.own(Buffer::input), self.own(Buffer::scratch));
  for (std::uint32_t distance = 1; distance < self.size; distance *= 2) {
    const std::uint32_t width = std::min(distance, self.size - distance);
    const std::uint32_t from = self.ahead(distance);
    const Range sent{Buffer::scratch, 0, blocks.count_around(self.rank, width)};
    const Range received{Buffer::scratch, blocks.count_around(self.rank, distance),
                         blocks.count_around(from, width)};
    co_await self.exchange(self.behind(distance), sent, from, received);
  }
  co_await self.unrotate();
}

/// Block i of scratch has i ranks to travel, and does so one bit of i at a time.
Script bruck_all_to_all(Participant& self) {
  if (!self.call().counts.empty() || !self.call().receive_counts.empty()) {
    co_await pairwise_all_to_all(self);
    co_return;
  }
  const Blocks& blocks = self.blocks();
  co_await self.rotate();
  for (std::uint32_t bit = 1; bit < self.size; bit *= 2) {
    const std::uint32_t moving =
        (self.size / (2 * bit) * bit) + (std::max(self.size % (2 * bit), bit) - bit);
    const Range sent{Buffer::scratch, blocks.total(), blocks.offset(moving)};
    const Range received{Buffer::output, 0, sent.count};
    co_await pack(self, bit, sent, false);
    co_await self.exchange(self.ahead(bit), sent, self.behind(bit), received);
    co_await pack(self, bit, received, true);
  }
  for (std::uint32_t block = 0; self.call().moves_data && block < self.size; ++block) {
    self.copy(blocks.in(Buffer::scratch, block), self.block_from(self.behind(block)));
  }
}

}  // namespace tickwise::collectives
