// Each rank passes one block a round to the next.

#include "collectives/scripts.hpp"

namespace tickwise::collectives {
namespace {

/// Leaves each rank with its own block of `vector` reduced.
Script reduce_around(Participant& self, Buffer vector) {
  const Blocks& blocks = self.blocks();
  const std::uint64_t spare = vector == Buffer::scratch ? blocks.total() : 0;
  for (std::uint32_t round = 1; round < self.size; ++round) {
    const Range target = blocks.in(vector, self.behind(round + 1));
    const Range incoming{Buffer::scratch, spare, target.count};
    co_await self.exchange(self.ahead(1), blocks.in(vector, self.behind(round)), self.behind(1),
                           incoming);
    co_await self.reduce(incoming, target);
  }
}

Script gather_around(Participant& self) {
  for (std::uint32_t round = 1; round < self.size; ++round) {
    co_await self.exchange(self.ahead(1), self.blocks().in(Buffer::output, self.behind(round - 1)),
                           self.behind(1), self.blocks().in(Buffer::output, self.behind(round)));
  }
}

}  // namespace

Script ring_allreduce(Participant& self) {
  if (self.call().is_commutative) {
    co_await self.copy(self.whole(Buffer::input), self.whole(Buffer::output));
    co_await reduce_around(self, Buffer::output);
  } else {
    co_await reduce_block_pairwise(self, self.blocks().in(Buffer::output, self.rank));
  }
  co_await gather_around(self);
}

Script ring_allgather(Participant& self) {
  co_await self.copy(self.own(Buffer::input), self.blocks().in(Buffer::output, self.rank));
  co_await gather_around(self);
}

Script ring_reduce_scatter(Participant& self) {
  if (!self.call().is_commutative) {
    co_await pairwise_reduce_scatter(self);
    co_return;
  }
  co_await self.copy(self.whole(Buffer::input), self.whole(Buffer::scratch));
  co_await reduce_around(self, Buffer::scratch);
  co_await self.copy(self.blocks().in(Buffer::scratch, self.rank), self.own(Buffer::output));
}

}  // namespace tickwise::collectives
