#pragma once

#include <map>
#include <vector>

#include "queueing/circulation.hpp"
#include "queueing/exact.hpp"
#include "queueing/state_index.hpp"
#include "queueing/station_states.hpp"

namespace tickwise::queueing {

/// Builds the Markov chain of a network, from its state at time 0. A state is a row of numbers: a
/// `StationStates` state for each station, a phase for each source, and one for the `GateState`.
class Explorer {
 public:
  /// Refuses a network that is no finite chain, or that has over `max_states`.
  Explorer(const Plan& plan, std::int64_t max_states, const Progress& progress);

  /// The means under a distribution over the states.
  [[nodiscard]] Solution means(const std::vector<double>& probabilities);
  /// By state, station and class.
  [[nodiscard]] std::vector<std::int32_t> counts() const;
  /// Throws the error for a state that nothing leaves.
  void require_no_deadlock(Index state);

  SparseRows generator;
  std::vector<double> initial;

  // For `Circulation`. Jobs have no identity here.

  void enter(JobId /*job*/, Index place) {
    const Index station = plan_->places[place].station;
    row_[station] = stations_.arrive(row_[station], place, route_dice);
    ++present_[station];
  }
  void leave(JobId /*job*/, Index place) {
    const Index station = plan_->places[place].station;
    row_[station] = stations_.release(row_[station], place, route_dice);
    --present_[station];
  }
  static void hold(JobId /*job*/, Index /*place*/) {}
  void turn_away(JobId /*job*/, Index place) { notes_.emplace_back(place, &Rates::lost); }
  void end(const Move& move, bool lost);
  static void fork(const Move& /*move*/) {}
  void join(const Move& move) { circulation_.send({0, circulation_.route(move.to)}); }
  Enumerator& station_dice() { return route_dice; }

  Enumerator route_dice;

 private:
  /// A rate in one state that counts towards a figure, where the stations' states do not tell it.
  struct Reward {
    Index state;
    Index place;
    double Rates::* figure;
    double rate;
  };

  void load(std::span<const Index> row);
  void save_gates();
  void find_initial_states(const Poll& poll);
  void expand(Index state);
  void add_arrivals(Index state, Index index);
  template <class Step>
  void add_steps(Index state, double rate, Step step);
  void add_rows();
  void add_station_means(Index state, double probability, Solution& solution);

  const Plan* plan_;
  StationStates stations_;
  std::vector<Index> row_;
  std::vector<Index> present_;
  Circulation<Explorer> circulation_;
  bool has_gates_;  ///< whether any job can wait for room
  std::map<GateState, Index> gate_numbers_;
  std::vector<const GateState*> gate_states_;
  StateIndex index_;
  std::vector<Reward> rewards_;
  std::vector<std::pair<Index, double Rates::*>> notes_;  ///< the rewards of the present step

  // The steps of the last few states, whose targets are looked up together.
  struct Found {
    double rate;
    Index hash;
  };
  std::vector<Index> found_rows_;
  std::vector<Found> found_;
  std::vector<std::size_t> found_ends_;
  std::vector<Index> source_row_;
  std::vector<Index> source_present_;
  std::vector<std::pair<int, double>> entries_;
};

}  // namespace tickwise::queueing
