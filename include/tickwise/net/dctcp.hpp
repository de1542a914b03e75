#pragma once

#include <cstdint>

#include "tickwise/net/newreno.hpp"

namespace tickwise::net {

/// Data Center TCP (RFC 8257): the window shrinks in proportion to the share of packets marked.
class Dctcp : public NewReno {
 public:
  using NewReno::NewReno;

  void on_acknowledgement(const Acknowledgement& ack) override;
  void on_loss(const Progress& progress) override;
  void on_timeout(const Progress& progress, bool repeated) override;
  [[nodiscard]] bool uses_ecn() const override { return true; }

 private:
  void observe(const Acknowledgement& ack);

  double marked_share_ = 1;  ///< the RFC's alpha
  std::uint64_t observed_ = 0;
  std::uint64_t observed_marked_ = 0;
  std::uint64_t observation_end_ = 0;
  /// Packets below this were sent before the last reduction, and cannot cause another.
  std::uint64_t reduction_end_ = 0;
  double window_before_reduction_ = 0;
};

}  // namespace tickwise::net
