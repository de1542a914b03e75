#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "queueing/markov_servers.hpp"
#include "queueing/queues.hpp"

namespace tickwise::queueing {

/// The states of the stations and the steps between them, numbered as they are asked for. Each is
/// worked out once, by putting the sampler's own queues in that state and trying every outcome.
class StationStates {
 public:
  /// Something that can happen in a state.
  struct Event {
    enum class Kind : std::uint8_t { phase, finish, abandon };

    double rate;
    Index next;
    Index place;
    Kind kind;
  };

  /// The jobs of one place in a state, and the servers that they keep busy.
  struct Load {
    double jobs = 0;
    double busy = 0;
  };

  explicit StationStates(const Plan& plan);

  /// States 0, 1, ... are the empty stations, in order.
  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] Index station_of(Index state) const { return states_[state].station; }
  [[nodiscard]] Index present(Index state) const { return states_[state].present; }

  /// The span lasts until the next call. A job that finishes keeps its server until `release`.
  std::span<const Event> events(Index state) {
    if (states_[state].events.first == kNone) [[unlikely]] {
      find_events(state);
    }
    return std::span(events_).subspan(states_[state].events.first, states_[state].events.count);
  }

  /// For each of the station's places. `events` must have been called.
  [[nodiscard]] std::span<const Load> loads(Index state) const;

  Index arrive(Index state, Index place, Enumerator& chance) {
    return step(state, 2 * place, chance);
  }
  Index release(Index state, Index place, Enumerator& chance) {
    return step(state, (2 * place) + 1, chance);
  }

 private:
  /// The station's number; the jobs in each service stage; those of each place that are blocked;
  /// and the line, as runs of a place, a phase and a count. Where jobs can be preempted, the order
  /// of those in service matters, so they are listed at the head of the line too.
  using Code = std::u32string;

  struct Range {
    Index first = kNone;
    Index count = 0;
  };
  struct State {
    Index station;
    Index present;
    std::size_t steps;  ///< its steps are at this plus their number, in wrapping arithmetic
    Range events;
    Index first_load;
    const Code* code;
  };

  Index step(Index state, Index number, Enumerator& chance) {
    const std::size_t index = states_[state].steps + number;
    if (steps_[index].first == kNone) [[unlikely]] {
      find_step(state, number);
    }
    const auto [first, count] = steps_[index];
    return count == 1 ? outcomes_[first].value
                      : chance.pick(std::span(outcomes_).subspan(first, count));
  }

  void find_step(Index state, Index number);
  void find_events(Index state);
  void add_events(Index state, Index index);
  JobId make_job();
  void add_jobs(Index place, Index phase, Job::Status status, std::size_t count);
  void clear_line(Index station, std::size_t kept);
  void load(Index state);
  Index save(Index index);

  const Plan* plan_;
  Enumerator chance_;
  Queues<MarkovServers, Enumerator&> queues_;
  std::vector<std::vector<JobId>> blocked_;  ///< by place
  std::unordered_map<Code, Index> numbers_;
  std::vector<State> states_;
  std::vector<Range> steps_;
  std::vector<Choice::Outcome> outcomes_;
  std::vector<Event> events_;
  std::vector<Load> loads_;
};

}  // namespace tickwise::queueing
