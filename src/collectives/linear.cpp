// One rank deals with every other directly.

#include "collectives/scripts.hpp"

namespace tickwise::collectives {

Script linear_broadcast(Participant& self) {
  if (self.rank != self.root()) {
    co_await self.receive(self.root(), self.whole(Buffer::output));
    co_return;
  }
  self.copy(self.whole(Buffer::input), self.whole(Buffer::output));
  for (std::uint32_t distance = 1; distance < self.size; ++distance) {
    self.send(self.ahead(distance), self.whole(Buffer::input));
  }
}

Script linear_reduce(Participant& self) {
  if (self.rank != self.root()) {
    co_await self.send(self.root(), self.whole(Buffer::input));
    co_return;
  }
  for (std::uint32_t from = 0; from < self.size; ++from) {
    const Range operand = self.whole(from == self.rank ? Buffer::input : Buffer::scratch);
    if (from != self.rank) {
      co_await self.receive(from, operand);
    }
    if (from == 0) {
      co_await self.copy(operand, self.whole(Buffer::output));
    } else {
      co_await self.reduce(operand, self.whole(Buffer::output), Participant::Order::target_first);
    }
  }
}

Script linear_scatter(Participant& self) {
  if (self.rank != self.root()) {
    co_await self.receive(self.root(), self.own(Buffer::output));
    co_return;
  }
  self.copy(self.blocks().in(Buffer::input, self.rank), self.own(Buffer::output));
  for (std::uint32_t distance = 1; distance < self.size; ++distance) {
    self.send(self.ahead(distance), self.blocks().in(Buffer::input, self.ahead(distance)));
  }
}

Script linear_gather(Participant& self) {
  if (self.rank != self.root()) {
    co_await self.send(self.root(), self.own(Buffer::input));
    co_return;
  }
  self.copy(self.own(Buffer::input), self.blocks().in(Buffer::output, self.rank));
  for (std::uint32_t distance = 1; distance < self.size; ++distance) {
    self.receive(self.ahead(distance), self.blocks().in(Buffer::output, self.ahead(distance)));
  }
}

Script linear_all_to_all(Participant& self) {
  self.copy(self.blocks().in(Buffer::input, self.rank), self.block_from(self.rank));
  for (std::uint32_t distance = 1; distance < self.size; ++distance) {
    const std::uint32_t to = self.ahead(distance);
    const std::uint32_t from = self.behind(distance);
    self.exchange(to, self.blocks().in(Buffer::input, to), from, self.block_from(from));
  }
  co_return;
}

/// A chain from rank 0.
Script linear_scan(Participant& self) {
  co_await self.copy(self.whole(Buffer::input), self.whole(Buffer::output));
  if (self.rank > 0) {
    co_await self.receive(self.rank - 1, self.whole(Buffer::scratch));
    co_await self.reduce(self.whole(Buffer::scratch), self.whole(Buffer::output));
  }
  if (self.rank + 1 < self.size) {
    co_await self.send(self.rank + 1, self.whole(Buffer::output));
  }
}

}  // namespace tickwise::collectives
