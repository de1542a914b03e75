// A binomial tree over the ranks, counted from the root.

#include <algorithm>
#include <bit>

#include "collectives/scripts.hpp"

namespace tickwise::collectives {
namespace {

/// A rank's subtree is itself and the ranks just after it. Its children are 1, 2, 4, ... ahead.
struct Subtree {
  Subtree(const Participant& self, std::uint32_t root) {
    const std::uint32_t position = self.behind(root);
    const std::uint32_t reach = position & (0U - position);
    is_root = position == 0;
    parent = self.behind(reach);
    size = is_root ? self.size : std::min(reach, self.size - position);
  }

  [[nodiscard]] std::uint32_t farthest_child() const { return std::bit_floor(size - 1); }

  /// The blocks of the whole subtree, and of a child's, in scratch from this rank's own onwards.
  [[nodiscard]] Range blocks(const Participant& self) const {
    return {Buffer::scratch, 0, self.blocks().count_around(self.rank, size)};
  }
  [[nodiscard]] Range blocks(const Participant& self, std::uint32_t child) const {
    return {Buffer::scratch, self.blocks().count_around(self.rank, child),
            self.blocks().count_around(self.ahead(child), std::min(child, size - child))};
  }

  bool is_root;
  std::uint32_t parent;
  std::uint32_t size;
};

}  // namespace

Script binomial_broadcast(Participant& self) {
  const Subtree tree(self, self.root());
  if (tree.is_root) {
    co_await self.copy(self.whole(Buffer::input), self.whole(Buffer::output));
  } else {
    co_await self.receive(tree.parent, self.whole(Buffer::output));
  }
  for (std::uint32_t child = tree.farthest_child(); child > 0; child /= 2) {
    co_await self.send(self.ahead(child), self.whole(Buffer::output));
  }
}

/// Only a tree from rank 0 keeps the operands in order, so then that passes the result on.
Script binomial_reduce(Participant& self) {
  const std::uint32_t top = self.call().is_commutative ? self.root() : 0;
  const Subtree tree(self, top);
  const Range partial = self.whole(self.rank == self.root() ? Buffer::output : Buffer::scratch);
  const Range incoming{Buffer::scratch, partial.count, partial.count};
  co_await self.copy(self.whole(Buffer::input), partial);
  for (std::uint32_t child = 1; child < tree.size; child *= 2) {
    co_await self.receive(self.ahead(child), incoming);
    co_await self.reduce(incoming, partial, Participant::Order::target_first);
  }
  if (!tree.is_root || top != self.root()) {
    const std::uint32_t next = tree.is_root ? self.root() : tree.parent;
    co_await self.send(next, partial);
  }
  if (self.rank == self.root() && !tree.is_root) {
    co_await self.receive(top, partial);
  }
}

Script binomial_scatter(Participant& self) {
  const Subtree tree(self, self.root());
  if (tree.is_root) {
    co_await self.rotate();
  } else {
    co_await self.receive(tree.parent, tree.blocks(self));
  }
  for (std::uint32_t child = tree.farthest_child(); child > 0; child /= 2) {
    co_await self.send(self.ahead(child), tree.blocks(self, child));
  }
  co_await self.copy(self.own(Buffer::scratch), self.own(Buffer::output));
}

Script binomial_gather(Participant& self) {
  const Subtree tree(self, self.root());
  self.copy(self.own(Buffer::input), self.own(Buffer::scratch));
  for (std::uint32_t child = 1; child < tree.size; child *= 2) {
    self.receive(self.ahead(child), tree.blocks(self, child));
  }
  co_await self.all_done();
  if (tree.is_root) {
    co_await self.unrotate();
  } else {
    co_await self.send(tree.parent, tree.blocks(self));
  }
}

}  // namespace tickwise::collectives
