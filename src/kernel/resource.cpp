#include "tickwise/kernel/resource.hpp"

#include <tuple>
#include <utility>

#include "core/require.hpp"

namespace tickwise {
namespace {

bool outranks(const Claim& a, const Claim& b) {
  const auto rank = [](const Claim& claim) {
    return std::pair(static_cast<const Request&>(claim).priority(), claim.since);
  };
  return rank(a) < rank(b);
}

}  // namespace

Request::Request(Resource& resource, double priority, bool preempts)
    : Claim(resource, Side::get), priority_(priority), process_(scheduler().active_process().id_) {
  preempts_ = preempts;
  if (std::isnan(priority)) {
    refuse(R"("{}": a priority must not be NaN)", resource.name());
  }
  resource.submit(*this);
}

void Request::release() {
  cancel();
  if (std::exchange(was_preempted_, false)) {
    scheduler().retract_interrupt(process_, this);  // if it is not delivered yet, it is too late
  } else if (resource() != nullptr) {
    static_cast<Resource*>(resource())->vacate(*this);
  }
}

void Request::lose_to(const Request& other) {
  was_preempted_ = true;
  const Duration usage_since = scheduler().context().timebase().duration(usage_since_);
  scheduler().interrupt(
      process_,
      Preempted{{scheduler(), other.process_}, usage_since, static_cast<Resource*>(resource())},
      this);
}

Resource::Resource(Scheduler& scheduler, ResourceOptions options, bool has_priorities)
    : BasicResource(scheduler, std::move(options.name), options.capacity),
      has_priorities_(has_priorities) {}

Resource::~Resource() {
  while (Claim* const user = users_.at(users_.first())) {
    disown(*user);
    users_.remove(*user);
  }
}

void Resource::submit(Request& request) {
  if (queue_length() == 0 && offer(request).served) {
    on_served(request);
    serve_at_once(request, Side::get);
  } else if (has_priorities_) {
    queue(Side::get).insert_by_priority(request);
    settle();
  } else {
    enqueue(request);
  }
}

void Resource::vacate(Request& request) {
  disown(request);
  users_.remove(request);
  monitor().set_count(now(), count());
  settle();
}

detail::Verdict Resource::offer(Claim& claim) {
  const auto& request = static_cast<Request&>(claim);
  if (request.preempts_) {
    if (Claim* const victim = detail::evict(users_, capacity(), claim, outranks)) {
      monitor().count_preemption(now());
      static_cast<Request*>(victim)->lose_to(request);
      disown(*victim);
    }
  }
  const bool served = detail::has_room(users_, capacity());
  return {served, served};
}

void Resource::on_served(Claim& claim) {
  static_cast<Request&>(claim).usage_since_ = now();
  users_.push_back(claim);
  monitor().set_count(now(), count());
}

}  // namespace tickwise
