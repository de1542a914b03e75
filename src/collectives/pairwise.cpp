// In round k each rank sends to the one k ahead, and receives from the one k behind.

#include "collectives/scripts.hpp"

namespace tickwise::collectives {

Script pairwise_all_to_all(Participant& self) {
  co_await self.copy(self.blocks().in(Buffer::input, self.rank), self.block_from(self.rank));
  for (std::uint32_t round = 1; round < self.size; ++round) {
    const std::uint32_t to = self.ahead(round);
    const std::uint32_t from = self.behind(round);
    co_await self.exchange(to, self.blocks().in(Buffer::input, to), from, self.block_from(from));
  }
}

/// The lower ranks come first and then the higher ones, each in falling order, so the two are
/// reduced apart.
Script reduce_block_pairwise(Participant& self, Range result) {
  const Range incoming{Buffer::scratch, 0, result.count};
  const Range higher{Buffer::scratch, result.count, result.count};
  co_await self.copy(self.blocks().in(Buffer::input, self.rank), result);
  for (std::uint32_t round = 1; round < self.size; ++round) {
    const std::uint32_t to = self.ahead(round);
    const std::uint32_t from = self.behind(round);
    const bool is_highest = from + 1 == self.size;
    const Range landing = is_highest ? higher : incoming;
    co_await self.exchange(to, self.blocks().in(Buffer::input, to), from, landing);
    if (!is_highest) {
      const Range partial = from < self.rank ? result : higher;
      co_await self.reduce(incoming, partial);
    }
  }
  if (self.rank + 1 < self.size) {
    co_await self.reduce(higher, result, Participant::Order::target_first);
  }
}

Script pairwise_reduce_scatter(Participant& self) {
  return reduce_block_pairwise(self, self.own(Buffer::output));
}

}  // namespace tickwise::collectives
