#include "tickwise/kernel/claim.hpp"

#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/kernel/resource.hpp"
#include "tickwise/kernel/store.hpp"

namespace tickwise {

void Claim::withdraw() {
  BasicResource& resource = *std::exchange(resource_, nullptr);
  if (is_linked()) {
    resource.queues_.withdraw(side, resource.now(), *this);
    resource.on_withdrawn();
  }
}

std::string Claim::describe() const {
  return resource_ == nullptr ? "a claim that was cancelled, or whose resource was destroyed"
                              : formatted(R"({} "{}")", resource_->verb(side), resource_->name());
}

namespace detail {

void throw_no_item() { refuse("this get has no item yet; await it first"); }

void ClaimQueue::push_back(Claim& claim) {
  claim.link_before(list_);
  ++size_;
}

void ClaimQueue::insert_by_priority(Request& request) {
  const auto behind = last_of_priority_.upper_bound(request.priority());
  const ListNode& ahead = behind == last_of_priority_.begin() ? list_ : *std::prev(behind)->second;
  last_of_priority_.insert_or_assign(behind, request.priority(), &request);
  request.link_before(ahead.next());
  ++size_;
}

ClaimQueue::Cursor ClaimQueue::erase(Cursor cursor, Claim& claim) {
  if (!last_of_priority_.empty()) {
    const auto last = last_of_priority_.find(static_cast<Request&>(claim).priority());
    if (last->second == &claim) {
      last->second = static_cast<Request*>(at(&claim.previous()));
      if (last->second == nullptr || last->second->priority() != last->first) {
        last_of_priority_.erase(last);
      }
    }
  }
  Cursor next = after(cursor);
  claim.unlink();
  --size_;
  return next;
}

bool ClaimQueue::remove(Claim& claim) {
  const bool found = claim.is_linked();
  if (found) {
    erase(&claim, claim);
  }
  return found;
}

}  // namespace detail

BasicResource::BasicResource(Scheduler& scheduler, std::string name, double capacity)
    : scheduler_(&scheduler), name_(std::move(name)) {
  monitor().use(scheduler.context().timebase());
  monitor().restart(std::max(now(), scheduler.warm_up()));
  if (scheduler.timeline() != nullptr) {
    monitor().record_in(*scheduler.timeline(), name_);
  }
  set_capacity(capacity);
}

BasicResource::~BasicResource() {
  for (detail::ClaimQueue& side : queues_.sides) {
    while (Claim* const claim = side.at(side.first())) {
      disown(*claim);
      side.remove(*claim);
    }
  }
}

void BasicResource::set_capacity(double capacity) {
  if (std::isnan(capacity) || capacity < 0) {
    refuse(R"("{}": capacity must not be negative or NaN, got {})", name_, capacity);
  }
  capacity_ = capacity;
  monitor().set_capacity(now(), capacity);
  settle();
}

const char* BasicResource::verb(Side side) const {
  return side == Side::get ? "a get from" : "a put into";
}

void BasicResource::enqueue(Claim& claim) {
  queue(claim.side).push_back(claim);
  monitor().set_queue_length(claim.side, now(), queue_length(claim.side));
}

void BasicResource::settle() {
  if (scheduler_->is_shutting_down()) {
    return;
  }
  // A served claim leaves its queue after the rule returns, so it is completed a step later.
  Claim* served = nullptr;
  const auto complete = [&] {
    if (Claim* const claim = std::exchange(served, nullptr)) {
      on_served(*claim);
      claim->trigger();
    }
  };
  const auto serve = [&](Side side) {
    const bool any = queue_length(side) > 0 && queues_.serve(side, now(), [&](Claim& claim) {
      complete();
      const detail::Verdict verdict = offer(claim);
      served = verdict.served ? &claim : nullptr;
      return verdict;
    });
    complete();
    return any;
  };
  serve(Side::put);
  while (serve(Side::get) && serve(Side::put)) {
  }
}

}  // namespace tickwise
