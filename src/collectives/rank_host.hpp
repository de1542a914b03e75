#pragma once

#include <cstdint>
#include <vector>

#include "collectives/rank.hpp"
#include "tickwise/core/prefetch.hpp"

namespace tickwise::collectives {

/// The entity at a host, which hands each message to the rank that it is for.
class RankHost {
 public:
  using Inbox = Messages<Arrival, Wake, Taken, Done, net::Notice>;

  RankHost(Context<RankHost>& context, Stage& stage)
      : stage_(&stage), network_(context.link<net::Send>()) {
    const auto occupants = stage.seating.at({context.index()});
    ranks_.reserve(occupants.size());
    if (!occupants.empty()) {
      more_nics_.resize(stage.most_nics - 1);
    }
    for (const Seating::Occupant& occupant : occupants) {
      ranks_.emplace_back(stage, occupant, context.timebase()).start(scene(context));
    }
  }

  template <class M>
  void receive(Context<RankHost>& context, const M& message) {
    ranks_[message.seat].receive(scene(context), message);
  }

  /// A channel's number has the seats of both ends, and a message's id is its tag.
  void receive(Context<RankHost>& context, const net::Notice& notice) {
    const std::uint32_t sender = notice.channel_number >> 16U;
    const std::uint32_t receiver = notice.channel_number & 0xffffU;
    const Seating& seating = stage_->seating;
    if (notice.kind == net::Notice::Kind::released) {
      ranks_[sender].released(scene(context), seating.at(notice.destination)[receiver].rank,
                              notice.id);
    } else if (notice.kind == net::Notice::Kind::delivered) {
      ranks_[receiver].delivered(scene(context), seating.at(notice.source)[sender].rank, notice.id,
                                 notice.size);
    } else {
      net::refuse_unreachable(notice.source, notice.destination);
    }
  }

  template <class M>
  void prefetch_for(const M& /*message*/) const {
    prefetch(ranks_.data(), sizeof(Rank));
  }

  [[nodiscard]] const Rank& rank(std::uint32_t seat) const { return ranks_[seat]; }

 private:
  Scene scene(Context<RankHost>& context) {
    return {context, *stage_, network_, more_nics_.data()};
  }

  std::vector<Rank> ranks_;
  Stage* stage_;
  Link<net::Send> network_;
  std::vector<net::NicClocks> more_nics_;
};

}  // namespace tickwise::collectives
