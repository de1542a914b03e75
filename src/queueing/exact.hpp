#pragma once

#include <optional>
#include <string>
#include <vector>

#include "queueing/parallel.hpp"
#include "queueing/plan.hpp"
#include "queueing/totals.hpp"
#include "tickwise/queueing/solve.hpp"

namespace tickwise::queueing {

/// What an exact method finds at one place, in the steady state or at an instant.
struct Rates {
  double jobs = 0;
  double busy = 0;      ///< servers
  double outside = 0;   ///< jobs that wait to get in, and hold no server
  double finished = 0;  ///< at an exit, those that leave
  double abandoned = 0;
  double lost = 0;
  double lost_late =
      0;  ///< of those abandoned or lost, the ones that had spent time in the network
};

struct Solution {
  std::vector<Rates> places;
  /// By open class and place, the share of the jobs there that came in as that class, if known.
  std::vector<std::vector<double>> shares;
};

/// Why the network has no product form, if it has none.
std::optional<std::string> product_form_obstacle(const Plan& plan);
Solution solve_product_form(const Plan& plan, const Poll& poll);

/// Why the network is not a finite Markov chain that we can build, if it is not.
std::optional<std::string> chain_obstacle(const Plan& plan);
/// Roughly how many states the chain has.
double estimate_states(const Plan& plan);

}  // namespace tickwise::queueing
