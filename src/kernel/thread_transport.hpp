#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tickwise/kernel/transport.hpp"
#include "tickwise/lockfree/doorbell.hpp"
#include "tickwise/lockfree/mesh.hpp"

namespace tickwise::detail {

/// Lends batches between the threads of one process. Hearing from every peer is also the barrier.
class ThreadTransport final : public Transport {
 public:
  // A sender is never more than one exchange ahead, so two slots a ring are enough.
  explicit ThreadTransport(std::size_t partitions) : mesh_(partitions, 2), doorbells_(partitions) {}

  Vote exchange(std::uint32_t partition, Vote vote, std::span<Batch> outgoing,
                std::span<Batch*> incoming) override {
    for (std::size_t peer = 0; peer < mesh_.workers(); ++peer) {
      if (peer != partition) {
        Batch* const batch = outgoing[peer].events.empty() ? nullptr : &outgoing[peer];
        mesh_.ring(partition, peer).try_push(Note{vote, batch});
        doorbells_[peer].ring();
      }
    }
    for (std::size_t peer = 0; peer < mesh_.workers(); ++peer) {
      Note note;
      if (peer != partition) {
        doorbells_[partition].wait_until([&] { return mesh_.ring(peer, partition).try_pop(note); });
      }
      vote.combine(note.vote);
      incoming[peer] = note.batch;
    }
    return vote;
  }

 private:
  struct alignas(lockfree::kCacheSeparation) Note {
    Vote vote;
    Batch* batch = nullptr;
  };

  lockfree::Mesh<Note> mesh_;
  std::vector<lockfree::Doorbell> doorbells_;
};

}  // namespace tickwise::detail
