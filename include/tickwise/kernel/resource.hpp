#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tickwise/kernel/claim.hpp"

namespace tickwise {

class Resource;

/// The cause of the `Interrupt` that a process gets when it loses a `PreemptiveResource`.
struct Preempted {
  Process by;
  Duration usage_since;
  const Resource* resource = nullptr;
};

/// A turn at a resource. Await it, and keep it for as long as the turn lasts.
class [[nodiscard]] Request final : public Claim {
 public:
  ~Request() { release(); }

  /// Gives up the server, or the place in the queue.
  void release();
  [[nodiscard]] double priority() const { return priority_; }

 private:
  friend class Resource;

  Request(Resource& resource, double priority, bool preempts);
  void lose_to(const Request& other);

  double priority_;
  Ticks usage_since_;
  detail::ProcessId process_;
};

struct ResourceOptions {
  double capacity = 1;
  std::string name = "resource";
};

/// Servers, taken first come, first served.
class Resource : public BasicResource {
 public:
  explicit Resource(Scheduler& scheduler, ResourceOptions options = {})
      : Resource(scheduler, std::move(options), false) {}
  virtual ~Resource();

  Request request() { return make_request(0, false); }
  /// How many servers are in use.
  [[nodiscard]] std::size_t count() const { return users_.size(); }

 protected:
  Resource(Scheduler& scheduler, ResourceOptions options, bool has_priorities);

  Request make_request(double priority, bool preempts) { return {*this, priority, preempts}; }

 private:
  friend class Request;

  void submit(Request& request);
  void vacate(Request& request);
  detail::Verdict offer(Claim& claim) override;
  void on_served(Claim& claim) override;
  [[nodiscard]] const char* verb(Side /*side*/) const override { return "a turn at"; }

  detail::ClaimQueue users_;
  bool has_priorities_;
};

/// Servers that go to the waiting request with the lowest number.
class PriorityResource : public Resource {
 public:
  explicit PriorityResource(Scheduler& scheduler, ResourceOptions options = {})
      : Resource(scheduler, std::move(options), true) {}

  using Resource::request;
  Request request(double priority) { return make_request(priority, false); }
};

/// A request takes the server of a user with a higher number, whose process is interrupted.
class PreemptiveResource : public Resource {
 public:
  explicit PreemptiveResource(Scheduler& scheduler, ResourceOptions options = {})
      : Resource(scheduler, std::move(options), true) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): here a request preempts.
  Request request(double priority = 0, bool preempt = true) {
    return make_request(priority, preempt);
  }
};

}  // namespace tickwise
