#pragma once

#include <iosfwd>
#include <tuple>
#include <utility>
#include <vector>

#include "tickwise/kernel/condition.hpp"
#include "tickwise/kernel/simulation.hpp"
#include "tickwise/kernel/store.hpp"

namespace tickwise {

/// A message from another entity, with the parcel that came with it.
template <Message M>
struct Letter {
  M message;
  Parcel parcel;

  operator M() const { return message; }  // NOLINT(*-explicit-*): most messages have no parcel
};

/// The base of an entity whose behaviour is written as processes, and which receives `Ms` from
/// others. Its processes, events and resources belong together, and no other entity may touch them.
template <Message... Ms>
class Environment : public Scheduler {
 public:
  using Inbox = Scheduler::Inbox::With<Ms...>;

  template <class Entity>
  explicit Environment(Context<Entity>& context, const EnvironmentOptions& options = {})
      : Scheduler(Context<Scheduler>(context), options), mailboxes_(owner<Ms>()...) {}

  /// Takes events, requests, timeouts, processes and conditions, or one range of them.
  template <class... Sources>
  Condition any_of(Sources&&... sources) {
    return {*this, detail::operands_of(sources...), 1};
  }

  template <class... Sources>
  Condition all_of(Sources&&... sources) {
    const auto operands = detail::operands_of(sources...);
    return {*this, operands, operands.size()};
  }

  /// Messages wait here until a process takes them.
  template <Message M>
  Store<Letter<M>>& mailbox() {
    return std::get<Mailbox<M>>(mailboxes_);
  }

  /// The next message of type `M`.
  template <Message M>
  auto receive() {
    return mailbox<M>().get();
  }

  // For the kernel.

  using Scheduler::receive;

  template <Message M>
    requires(std::same_as<M, Ms> || ...)
  void receive(EntityContext& context, const M& message) {
    std::ignore = mailbox<M>().put({message, context.take_parcel()});  // it has no limit
  }

 private:
  template <Message M>
  struct Mailbox : Store<Letter<M>> {
    explicit Mailbox(Scheduler* scheduler) : Store<Letter<M>>(*scheduler, {.name = "mailbox"}) {}
  };

  template <Message M>
  Scheduler* owner() {
    return this;
  }

  std::tuple<Mailbox<Ms>...> mailboxes_;
};

/// Writes the timelines of the members of `groups` as one Chrome trace, which Perfetto opens.
template <class... Entities>
void write_timeline(std::ostream& out, Simulation& simulation, Group<Entities>... groups) {
  std::vector<const Timeline*> timelines;
  const auto collect = [&](auto group) {
    for (std::uint32_t index = 0; index < group.size(); ++index) {
      timelines.push_back(simulation.entity(group[index]).timeline());
    }
  };
  (collect(groups), ...);
  Timeline::write(out, timelines, simulation.timebase(), simulation.now());
}

}  // namespace tickwise
