// The means of mean value analysis, through normalising constants. MVA's own recursion subtracts
// at stations with several servers, and loses all its digits there. Here every term is positive.

#include <algorithm>
#include <numeric>

#include "core/require.hpp"
#include "queueing/exact.hpp"
#include "queueing/station_weights.hpp"
#include "queueing/traffic.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kMaxWork = 2e10;
constexpr double kMaxLattice = 1e7;

/// The closed jobs that can turn into each other.
struct Chain {
  Index reference;  ///< a place, which has one visit
  std::size_t population = 0;
  std::size_t stride = 0;  ///< of its population in the lattice
};

struct Queue {
  const StationPlan* station;
  std::vector<double> demands;  ///< by chain
  double load = 0;              ///< of the open classes
  StationWeights plain;
  StationWeights mixed;
};

class ProductForm {
 public:
  ProductForm(const Plan& plan, const Poll& poll)
      : plan_(&plan), poll_(&poll), chain_of_(plan.places.size(), kNone) {
    solution_.places.resize(plan.places.size());
    find_chains();
    find_flows();
    find_queues();
  }

  Solution solve() && {
    Values constants = powers(think_times_, /*in_any_order=*/false);
    Values all = constants;
    for (const Queue& queue : queues_) {
      include(all, queue);
    }
    whole_ = all.back();
    for (const Chain& chain : chains_) {
      throughputs_.push_back((all[all.size() - 1 - chain.stride] / whole_).value());
    }
    for (Index place = 0; place < plan_->places.size(); ++place) {
      Rates& rates = solution_.places[place];
      const Index chain = chain_of_[place];
      rates.finished = flows_[place] * (chain == kNone ? 1 : throughputs_[chain]);
      rates.jobs = rates.busy = rates.finished * delay_of(place);
    }
    solve_each(queues_, std::move(constants));
    return std::move(solution_);
  }

 private:
  [[nodiscard]] double delay_of(Index place) const {
    const Place& it = plan_->places[place];
    return it.is_delay ? it.mean_service / it.node->load_speeds.front() : 0;
  }

  void find_chains() {
    for (const auto& [place, jobs] : plan_->initial) {
      if (!plan_->places[place].is_closed) {
        continue;
      }
      if (chain_of_[place] == kNone) {
        const std::vector<bool> members = plan_->reached_from({place});
        for (Index other = 0; other < members.size(); ++other) {
          chain_of_[other] = members[other] ? count_of(chains_) : chain_of_[other];
        }
        chains_.push_back({place});
      }
      chains_[chain_of_[place]].population += static_cast<std::size_t>(jobs);
    }
    double size = 1;
    for (Chain& chain : chains_) {
      chain.stride = static_cast<std::size_t>(std::min(size, kMaxLattice));
      size *= static_cast<double>(chain.population + 1);
      population_ += chain.population;
    }
    if (size > kMaxLattice) {
      refuse(
          "exact MVA needs {:.2g} combinations of populations, and the limit is {:g}; simulate "
          "instead",
          size, kMaxLattice);
    }
    totals_.resize(static_cast<std::size_t>(size));
    present_.resize(totals_.size());
    for (std::size_t point = 0; point < totals_.size(); ++point) {
      for (Index chain = 0; chain < chains_.size(); ++chain) {
        const Index jobs = jobs_at(point, chain);
        totals_[point] += jobs;
        present_[point] |= Index{jobs > 0} << chain;
      }
    }
  }

  [[nodiscard]] Index jobs_at(std::size_t point, Index chain) const {
    return static_cast<Index>(point / chains_[chain].stride % (chains_[chain].population + 1));
  }

  /// Visits for the closed places, and jobs a second for the open ones.
  void find_flows() {
    const std::size_t size = plan_->places.size();
    std::vector<std::vector<double>> inflows(1, std::vector<double>(size));
    std::vector<bool> is_reference(size);
    for (const Chain& chain : chains_) {
      is_reference[chain.reference] = true;
      for (const auto& [to, share] : plan_->places[chain.reference].branches) {
        inflows[0][to] += share;
      }
    }
    std::vector<std::size_t> rows(plan_->classes.size());
    for (const SourcePlan& source : plan_->sources) {
      std::size_t& row = rows[plan_->places[source.place].job_class];
      if (row == 0) {
        row = inflows.size();
        inflows.emplace_back(size);
      }
      inflows[row][source.place] += source.rate;
    }
    inflows =
        solve_traffic(*plan_, std::move(inflows), [&](Index it) { return !is_reference[it]; });
    flows_.resize(size);
    for (const std::vector<double>& part : inflows) {
      std::ranges::transform(flows_, part, flows_.begin(), std::plus{});
    }
    for (const std::size_t row : rows) {
      std::vector<double>& shares = solution_.shares.emplace_back(row == 0 ? 0 : size);
      for (std::size_t place = 0; place < shares.size(); ++place) {
        shares[place] = flows_[place] > 0 ? inflows[row][place] / flows_[place] : 0;
      }
    }
  }

  void find_queues() {
    think_times_.resize(chains_.size());
    double work = 0;
    for (const StationPlan& station : plan_->stations) {
      Queue queue{&station, std::vector<double>(chains_.size()), 0, {}, {}};
      for (Index place = station.first_place; place < station.end_place(); ++place) {
        const Index chain = chain_of_[place];
        (chain == kNone ? queue.load : queue.demands[chain]) +=
            flows_[place] * plan_->places[place].mean_service;
        if (chain != kNone) {
          think_times_[chain] += flows_[place] * delay_of(place);
        }
      }
      if (station.servers == kNone) {
        continue;
      }
      if (!(queue.load < service_capacity(station) * (1 - 1e-9))) {
        refuse("station \"{}\" is unstable: its load is {:.4g}, and must be below 1",
               station.node->name, queue.load / service_capacity(station));
      }
      const std::size_t varying =
          std::max<std::size_t>(station.servers, station.node->load_speeds.size());
      work += static_cast<double>(std::min(varying, population_ + 1)) *
              ((static_cast<double>(totals_.size() * chains_.size()) *
                (2 + std::log2(count_of(plan_->stations)))) +
               static_cast<double>(varying));
      if (work > kMaxWork) {
        refuse("exact MVA needs over {:g} steps for so many jobs and servers; simulate instead",
               kMaxWork);
      }
      queue.plain = {{1}, service_capacity(station)};
      for (std::size_t jobs = 1; jobs < varying; ++jobs) {
        queue.plain.head.push_back(
            queue.plain.head.back() /
            (busy_with(station, jobs) * entry_for(station.node->load_speeds, jobs - 1)));
      }
      queue.mixed = queue.plain.with_open(queue.load, population_ + 1);
      queues_.push_back(std::move(queue));
    }
  }

  static double busy_with(const StationPlan& station, std::size_t jobs) {
    return static_cast<double>(std::min<std::size_t>(jobs, station.servers));
  }

  /// The sum over the chains of a demand times the value with one job fewer.
  [[nodiscard]] Wide step_back(const Values& values, std::size_t point,
                               const Values& demands) const {
    Wide sum;
    for (Index chain = 0; chain < chains_.size(); ++chain) {
      if ((present_[point] >> chain & 1U) != 0) {
        sum += demands[chain] * values[point - chains_[chain].stride];
      }
    }
    return sum;
  }

  /// The product of the demands of the jobs at each point: times their orders, or over factorials.
  [[nodiscard]] Values powers(const std::vector<double>& demands, bool in_any_order) const {
    const Values wide(demands.begin(), demands.end());
    Values values(totals_.size(), 1);
    for (std::size_t point = 1; point < values.size(); ++point) {
      values[point] = step_back(values, point, wide) / (in_any_order ? 1 : totals_[point]);
    }
    (*poll_)();
    return values;
  }

  /// Adds a station to the normalising constants, by Horner's rule in the number of its jobs.
  void include(Values& constants, const Queue& queue) const {
    const Values demands(queue.demands.begin(), queue.demands.end());
    const Values& head = queue.mixed.head;
    const std::size_t last = std::min(head.size() - 1, population_);
    const Wide ratio = 1 / queue.mixed.top_rate;
    Values sum(constants.size());
    for (std::size_t point = 0; point < sum.size(); ++point) {
      sum[point] = head[last] * constants[point] + step_back(sum, point, demands) * ratio;
    }
    for (std::size_t k = last; k-- > 0;) {
      for (std::size_t point = sum.size(); point-- > 0;) {
        sum[point] = head[k] * constants[point] + step_back(sum, point, demands);
      }
      (*poll_)();
    }
    constants = std::move(sum);
  }

  /// `others` has all stations but these. Halving gives each station the constants without it.
  void solve_each(std::span<const Queue> queues, Values others) {  // NOLINT(misc-no-recursion)
    if (queues.size() <= 1) {
      std::ranges::for_each(queues, [&](const Queue& it) { solve_one(it, others); });
      return;
    }
    const std::span left = queues.first(queues.size() / 2);
    const std::span right = queues.subspan(left.size());
    Values with_right = others;
    std::ranges::for_each(right, [&](const Queue& it) { include(with_right, it); });
    solve_each(left, std::move(with_right));
    std::ranges::for_each(left, [&](const Queue& it) { include(others, it); });
    solve_each(right, std::move(others));
  }

  void solve_one(const Queue& queue, const Values& others) {
    // A job's class is seen through the weights with one job more: times the jobs then present for
    // the mean queue, and times the servers then busy over those jobs for the utilization.
    const StationPlan& station = *queue.station;
    const Values mixed = queue.mixed.first(population_ + 2);
    const Values plain = queue.plain.first(queue.plain.head.size() + 1);
    StationWeights serving{{}, queue.plain.top_rate};
    for (std::size_t jobs = 1; jobs < plain.size(); ++jobs) {
      serving.head.push_back(plain[jobs] * busy_with(station, jobs));
    }
    const Values busy = serving.with_open(queue.load, population_).first(population_ + 1);
    const Values orders = powers(queue.demands, /*in_any_order=*/true);

    std::vector<std::pair<double, double>> factors;  // by chain, and last for the open classes
    for (Index chain = 0; chain <= chains_.size(); ++chain) {
      const bool is_open = chain == chains_.size();
      const std::size_t top = others.size() - 1 - (is_open ? 0 : chains_[chain].stride);
      Wide jobs;
      Wide servers;
      for (std::size_t point = 0; point <= top; ++point) {
        if (is_open || (present_[others.size() - 1 - point] >> chain & 1U) != 0) {
          const Wide term = orders[point] * others[top - point];
          jobs += term * mixed[totals_[point] + 1] * (totals_[point] + 1.0);
          servers += term * busy[totals_[point]];
        }
      }
      factors.emplace_back((jobs / whole_).value(), (servers / whole_).value());
    }
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      const auto [jobs, servers] = factors[std::min(chain_of_[place], count_of(chains_))];
      const double demand = flows_[place] * plan_->places[place].mean_service;
      solution_.places[place].jobs = demand * jobs;
      solution_.places[place].busy = demand * servers;
    }
  }

  const Plan* plan_;
  const Poll* poll_;
  std::vector<Chain> chains_;
  std::vector<Index> chain_of_;  ///< by place
  std::size_t population_ = 0;
  // The lattice has a point for each vector of populations up to the model's.
  std::vector<Index> totals_;
  std::vector<Index> present_;  ///< a bit for each chain that has a job
  std::vector<double> flows_;
  std::vector<double> think_times_;
  std::vector<Queue> queues_;
  Wide whole_;
  std::vector<double> throughputs_;
  Solution solution_;
};

}  // namespace

Solution solve_product_form(const Plan& plan, const Poll& poll) {
  return ProductForm(plan, poll).solve();
}

}  // namespace tickwise::queueing
