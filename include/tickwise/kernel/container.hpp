#pragma once

#include <string>

#include "tickwise/kernel/claim.hpp"

namespace tickwise {

struct ContainerOptions {
  double capacity = kUnlimited;
  double level = 0;
  std::string name = "container";
};

/// An amount of something without identity, such as fuel. Each queue is served strictly in order.
class Container final : public BasicResource {
 public:
  /// Happens when the whole amount has been put or got.
  class [[nodiscard]] Transfer final : public Claim {
    friend Container;

    Transfer(Container& container, Side its_side, double amount);

    double amount_;
  };

  explicit Container(Scheduler& scheduler, ContainerOptions options = {});

  Transfer put(double amount) { return {*this, Side::put, amount}; }
  Transfer get(double amount) { return {*this, Side::get, amount}; }

  [[nodiscard]] double level() const { return level_; }

 private:
  detail::Verdict offer(Claim& claim) override;

  double level_;
};

}  // namespace tickwise
