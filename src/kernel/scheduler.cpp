#include "tickwise/kernel/scheduler.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "kernel/located.hpp"
#include "tickwise/kernel/event.hpp"

namespace tickwise {
namespace {

using detail::ProcessRecord;

constexpr std::size_t kMaxListedProcesses = 10;

std::string name_of(const ProcessRecord& process) {
  return formatted("{} {}", process.name, process.number);
}

}  // namespace

bool Process::interrupt(std::any cause) const {
  return is_alive() && scheduler_->interrupt(id_, std::move(cause), nullptr);
}

Waitable& Process::end() const {
  std::unique_ptr<Event>& event = scheduler_->ends_[id_.number];
  if (!std::exchange(id_.record->is_awaited, true)) {
    event = std::make_unique<Event>(*scheduler_, "the end of " + name_of(*id_.record));
  }
  return *event;
}

void Process::Awaiter::await_suspend(std::coroutine_handle<> task) const {
  process.scheduler_->suspend(task, &process.end());
}

void Process::Awaiter::await_resume() const {
  if (process.scheduler_ != nullptr) {
    process.scheduler_->throw_if_interrupted();
  }
}

Scheduler::Scheduler(const Context<Scheduler>& context, const EnvironmentOptions& options)
    : context_(context),
      timeline_(options.timeline ? std::make_unique<Timeline>(context.name()) : nullptr),
      never_(std::make_unique<Event>(*this, "something that can never happen")) {
  require_at_least(options.warm_up.seconds, 0, "warm_up");
  warm_up_ = context.timebase().round(options.warm_up);
}

Scheduler::~Scheduler() { shut_down(); }

void Scheduler::shut_down() {
  shutting_down_ = true;
  // Newest first, since a process may use the locals of the one that started it.
  std::vector<ProcessRecord*> alive;
  for (ProcessRecord& process : records_) {
    if (process.number != 0) {
      alive.push_back(&process);
    }
  }
  std::ranges::sort(alive, std::greater{}, &ProcessRecord::number);
  for (ProcessRecord* const process : alive) {
    process->number = 0;
    process->unlink();
    process->task = {};
  }
}

Process Scheduler::start(Task<> task, ProcessName name) {
  if (task.is_used()) {
    refuse(R"(process "{}": its task has been used already)", name.text);
  }
  if (shutting_down_) {
    return {};
  }
  ProcessRecord& process = unused_.is_linked() ? static_cast<ProcessRecord&>(unused_.previous())
                                               : records_.emplace_back();
  process.unlink();
  process.suspended = task.handle_;
  process.task = std::move(task);
  process.name = name.text;
  process.number = ++started_;
  process.is_due = true;
  if (timeline_) {
    timeline_->add_process(process.number, process.name);
  }
  context_.schedule_urgent(Resume{&process, process.epoch});
  return {*this, {&process, process.number}};
}

void Scheduler::sleep(std::coroutine_handle<> task, Ticks delay) {
  if (!is_plain() || delay == Ticks::never()) [[unlikely]] {
    sleep_slowly(task, delay);
    return;
  }
  active_->suspended = task;
  context_.schedule(Resume{active_, active_->epoch}, delay);
}

[[gnu::noinline]] void Scheduler::sleep_slowly(std::coroutine_handle<> task, Ticks delay) {
  suspend(task, delay == Ticks::never() ? never_.get() : nullptr);
  context_.schedule(Resume{active_, active_->epoch}, delay);
}

void Scheduler::suspend(std::coroutine_handle<> task, Waitable* target) {
  if (active_ == nullptr) {
    refuse(R"(only the processes of "{}" can wait for what belongs to it; send it a message)",
           context_.name());
  }
  ProcessRecord& process = *active_;
  process.suspended = task;
  process.target = target;
  if (target != nullptr) {
    process.link_before(target->watchers_);
  }
  if (process.has_interrupts) {
    context_.schedule_urgent(Disturb{&process});
  }
  if (timeline_) {
    timeline_->set_state(process.number, ticks(),
                         target == nullptr ? "a timeout" : target->describe());
  }
}

void Scheduler::wake(ProcessRecord& process, bool happened) {
  if (!happened) {
    process.target = never_.get();
  } else if (!shutting_down_) {
    process.target = nullptr;
    process.is_due = true;
    context_.schedule(Resume{&process, process.epoch}, Ticks{});
  }
}

void Scheduler::finish(ProcessRecord& process) {
  if (const std::exception_ptr failure = process.task.handle_.promise().failure) {
    detail::rethrow_located(failure, formatted(R"(process "{}": )", name_of(process)));
  }
  if (timeline_) {
    timeline_->end_process(process.number, ticks());
  }
  if (std::exchange(process.has_interrupts, false)) {
    interrupts_.erase(process.number);
  }
  const std::uint64_t number = std::exchange(process.number, 0);
  process.task = {};
  if (std::exchange(process.is_awaited, false)) {
    ends_.extract(number).mapped()->succeed();
  }
  process.link_before(unused_);
}

bool Scheduler::interrupt(detail::ProcessId process, std::any cause, const void* origin) {
  if (!process.is_alive() || shutting_down_) {
    return false;
  }
  interrupts_.emplace(process.number, PendingInterrupt{std::move(cause), origin});
  process.record->has_interrupts = true;
  context_.schedule_urgent(Disturb{process.record});
  return true;
}

void Scheduler::retract_interrupt(detail::ProcessId process, const void* origin) {
  const auto [first, last] = interrupts_.equal_range(process.number);
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return entry.second.origin == origin; });
  if (found != last) {
    interrupts_.erase(found);
    process.record->has_interrupts = interrupts_.contains(process.number);
  }
}

/// A process that is due has been given something, which an interrupt now would lose. It is
/// disturbed again when it next waits.
void Scheduler::receive(const EntityContext& /*context*/, Disturb message) {
  ProcessRecord& process = *message.process;
  if (process.has_interrupts && !process.is_due) {
    process.unlink();
    process.target = nullptr;
    ++process.epoch;
    interrupting_ = true;
    resume(process);
  }
}

void Scheduler::throw_interrupt() {
  interrupting_ = false;
  auto oldest = interrupts_.extract(interrupts_.lower_bound(active_->number));
  active_->has_interrupts = interrupts_.contains(active_->number);
  throw Interrupt(std::move(oldest.mapped().cause));
}

void Scheduler::receive(const EntityContext& /*context*/, Expire message) {
  message.timeout->trigger();
}

std::string Scheduler::waiting_for() const {
  std::vector<std::string> waits;
  std::size_t unlisted = 0;
  for (const ProcessRecord& process : records_) {
    if (process.target == nullptr) {
      continue;
    }
    if (waits.size() < kMaxListedProcesses) {
      waits.push_back(formatted("{} (in {})", process.target->describe(), name_of(process)));
    } else {
      ++unlisted;
    }
  }
  if (unlisted > 0) {
    waits.push_back(formatted("and {} more", unlisted));
  }
  return formatted("{}", fmt::join(waits, "; "));
}

}  // namespace tickwise
