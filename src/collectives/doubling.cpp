// Ranks pair up across one dimension of a hypercube in each round.

#include <algorithm>
#include <bit>

#include "collectives/scripts.hpp"

namespace tickwise::collectives {
namespace {

using Order = Participant::Order;

/// The largest hypercube that the ranks fill. The first ranks share its corners two by two: the
/// even one sits out, and the odd one stands in for both.
struct Cube {
  explicit Cube(const Participant& self)
      : size(std::bit_floor(self.size)),
        pairs(self.size - size),
        corner(self.rank < 2 * pairs ? self.rank / 2 : self.rank - pairs),
        sits_out(corner < pairs && self.rank % 2 == 0),
        stands_in(corner < pairs && !sits_out) {}

  /// The lowest rank at a corner, which may be `size`.
  [[nodiscard]] std::uint32_t first_rank(std::uint32_t of) const {
    return of + std::min(of, pairs);
  }
  [[nodiscard]] std::uint32_t partner(std::uint32_t bit) const {
    return first_rank((corner ^ bit) + 1) - 1;
  }
  [[nodiscard]] Order order(std::uint32_t bit) const {
    return (corner & bit) != 0 ? Order::source_first : Order::target_first;
  }
  /// The blocks of the `width` corners that `member` is among.
  [[nodiscard]] Range blocks_of(const Participant& self, Buffer buffer, std::uint32_t member,
                                std::uint32_t width) const {
    const std::uint32_t first = member & ~(width - 1);
    return self.blocks().in(buffer, first_rank(first), first_rank(first + width));
  }

  std::uint32_t size;
  std::uint32_t pairs;
  std::uint32_t corner;
  bool sits_out;
  bool stands_in;
};

/// Reduces the input of a corner's ranks into `vector`, at the one that stays.
Script fold(Participant& self, Cube cube, Range vector, Range spare) {
  if (cube.sits_out) {
    co_await self.send(self.rank + 1, self.whole(Buffer::input));
    co_return;
  }
  co_await self.copy(self.whole(Buffer::input), vector);
  if (cube.stands_in) {
    co_await self.receive(self.rank - 1, spare);
    co_await self.reduce(spare, vector);
  }
}

/// Gives the rank that sat out its output.
Participant::AllDone unfold(Participant& self, const Cube& cube, Range result) {
  if (cube.sits_out) {
    return self.receive(self.rank + 1, {Buffer::output, 0, result.count});
  }
  return cube.stands_in ? self.send(self.rank - 1, result) : self.all_done();
}

}  // namespace

Script doubling_allreduce(Participant& self) {
  const Cube cube(self);
  co_await fold(self, cube, self.whole(Buffer::output), self.whole(Buffer::scratch));
  for (std::uint32_t bit = 1; !cube.sits_out && bit < cube.size; bit *= 2) {
    self.send(cube.partner(bit), self.whole(Buffer::output));
    co_await self.receive(cube.partner(bit), self.whole(Buffer::scratch));
    co_await self.reduce(self.whole(Buffer::scratch), self.whole(Buffer::output), cube.order(bit));
  }
  co_await unfold(self, cube, self.whole(Buffer::output));
}

/// The nearest partner comes first, which keeps the operands in order.
Script rabenseifner_allreduce(Participant& self) {
  const Cube cube(self);
  co_await fold(self, cube, self.whole(Buffer::output), self.whole(Buffer::scratch));
  const Blocks parts(self.blocks().total(), cube.size);
  const auto span = [&parts](std::uint32_t first, std::uint32_t width) {
    return parts.in(Buffer::output, first, first + width);
  };
  std::uint32_t first = 0;  // of the parts that this rank has
  for (std::uint32_t bit = 1; !cube.sits_out && bit < cube.size; bit *= 2) {
    const std::uint32_t width = cube.size / bit / 2;
    first += (cube.corner & bit) != 0 ? width : 0;
    const Range incoming{Buffer::scratch, 0, span(first, width).count};
    co_await self.exchange(cube.partner(bit), span(first ^ width, width), cube.partner(bit),
                           incoming);
    co_await self.reduce(incoming, span(first, width), cube.order(bit));
  }
  for (std::uint32_t bit = cube.size / 2; !cube.sits_out && bit > 0; bit /= 2) {
    const std::uint32_t width = cube.size / bit / 2;
    co_await self.exchange(cube.partner(bit), span(first, width), cube.partner(bit),
                           span(first ^ width, width));
    first &= ~width;
  }
  co_await unfold(self, cube, self.whole(Buffer::output));
}

Script doubling_allgather(Participant& self) {
  const Cube cube(self);
  co_await self.copy(self.own(Buffer::input), self.blocks().in(Buffer::output, self.rank));
  if (cube.sits_out) {
    co_await self.send(self.rank + 1, self.own(Buffer::input));
  } else if (cube.stands_in) {
    co_await self.receive(self.rank - 1, self.blocks().in(Buffer::output, self.rank - 1));
  }
  for (std::uint32_t bit = 1; !cube.sits_out && bit < cube.size; bit *= 2) {
    self.send(cube.partner(bit), cube.blocks_of(self, Buffer::output, cube.corner, bit));
    co_await self.receive(cube.partner(bit),
                          cube.blocks_of(self, Buffer::output, cube.corner ^ bit, bit));
  }
  co_await unfold(self, cube, self.whole(Buffer::output));
}

Script halving_reduce_scatter(Participant& self) {
  if (!self.call().is_commutative) {
    co_await pairwise_reduce_scatter(self);
    co_return;
  }
  const Cube cube(self);
  const std::uint64_t total = self.blocks().total();
  const Range spare{Buffer::scratch, total, total};
  co_await fold(self, cube, self.whole(Buffer::scratch), spare);
  for (std::uint32_t bit = cube.size / 2; !cube.sits_out && bit > 0; bit /= 2) {
    const Range kept = cube.blocks_of(self, Buffer::scratch, cube.corner, bit);
    const Range incoming{Buffer::scratch, total, kept.count};
    self.send(cube.partner(bit), cube.blocks_of(self, Buffer::scratch, cube.corner ^ bit, bit));
    co_await self.receive(cube.partner(bit), incoming);
    co_await self.reduce(incoming, kept);
  }
  if (!cube.sits_out) {
    co_await self.copy(self.blocks().in(Buffer::scratch, self.rank), self.own(Buffer::output));
  }
  co_await unfold(self, cube, self.blocks().in(Buffer::scratch, cube.first_rank(cube.corner)));
}

}  // namespace tickwise::collectives
