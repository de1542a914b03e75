#include "net/fair_shares.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "tickwise/core/random.hpp"

namespace tickwise::net {
namespace {

constexpr double kNoCap = std::numeric_limits<double>::infinity();

struct Demand {
  FairShares::Route route;
  double cap = kNoCap;
};

/// Progressive filling, from nothing: all rates rise together until something stops each.
std::map<std::uint32_t, double> brute_force(std::vector<double> spare,
                                            std::map<std::uint32_t, Demand> rising) {
  std::map<std::uint32_t, double> rates;
  while (!rising.empty()) {
    std::vector<double> users(spare.size());
    for (const auto& [flow, demand] : rising) {
      for (const std::uint32_t link : demand.route) {
        ++users[link];
      }
    }
    const auto limit = [&](const auto& entry) {
      double most = entry.second.cap;
      for (const std::uint32_t link : entry.second.route) {
        most = std::min(most, spare[link] / users[link]);
      }
      return most;
    };
    const auto first = std::ranges::min_element(rising, {}, limit);
    const double rate = rates[first->first] = limit(*first);
    for (const std::uint32_t link : first->second.route) {
      spare[link] -= rate;
    }
    rising.erase(first);
  }
  return rates;
}

TEST(FairShares, GivesTheTextbookRates) {
  FairShares shares(std::vector{10.0, 4.0});
  shares.add(0, {0, 1}, kNoCap, 1);
  shares.add(1, {0}, kNoCap, 1);
  shares.add(2, {1}, kNoCap, 1);
  shares.add(3, {0}, 1, 1);
  shares.settle();
  EXPECT_EQ((std::vector{shares.rate(0), shares.rate(1), shares.rate(2), shares.rate(3)}),
            (std::vector{2.0, 7.0, 2.0, 1.0}));
}

/// Flows come and go, and capacities change. Even seeds have few distinct numbers, and so many
/// ties. With a hub, all flows cross one link, as in an incast.
class Churn {
 public:
  explicit Churn(std::uint64_t seed)
      : stream_({seed}, "case"),
        has_ties_(seed % 2 == 0),
        has_hub_(seed % 3 == 0),
        capacities_(1 + stream_.below(has_hub_ ? 150 : 25)) {
    std::ranges::generate(capacities_, [&] { return capacity(); });
  }

  void check(int rounds) {
    FairShares shares(capacities_);
    const std::uint32_t most_flows = 1 + stream_.below(60);
    for (int round = 0; round < rounds; ++round) {
      for (std::uint32_t changes = round % 8 == 0 ? 20 : 1; changes > 0; --changes) {
        change(shares, stream_.below(most_flows));
      }
      shares.settle();
      for (const auto& [flow, rate] : brute_force(capacities_, flows_)) {
        ASSERT_NEAR(shares.rate(flow) / rate, 1, 1e-8) << "round " << round << ", flow " << flow;
      }
    }
  }

 private:
  double capacity() { return has_ties_ ? 1.0 + stream_.below(2) : std::exp(6 * stream_.uniform()); }
  std::uint32_t link() { return stream_.below(static_cast<std::uint32_t>(capacities_.size())); }

  void change(FairShares& shares, std::uint32_t flow) {
    if (stream_.below(10) == 0) {
      const std::uint32_t changed = link();
      shares.set_capacity(changed, capacities_[changed] = capacity());
    } else if (flows_.erase(flow) > 0) {
      shares.remove(flow);
    } else {
      Demand& demand = flows_[flow];
      demand.route.resize(stream_.below(6));  // links may repeat
      std::ranges::generate(demand.route, [&] { return link(); });
      if (has_hub_) {
        demand.route.push_back(0);
      }
      demand.cap = demand.route.empty() || stream_.below(5) == 0 ? capacity() / 4 : kNoCap;
      shares.add(flow, demand.route, demand.cap, 1);
    }
  }

  RandomStream stream_;
  bool has_ties_;
  bool has_hub_;
  std::vector<double> capacities_;
  std::map<std::uint32_t, Demand> flows_;
};

TEST(FairShares, EqualsBruteForceAfterEveryChange) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Churn(seed).check(100);
  }
}

}  // namespace
}  // namespace tickwise::net
