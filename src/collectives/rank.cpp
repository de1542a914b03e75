#include "collectives/rank.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "collectives/rank_host.hpp"
#include "core/formatted.hpp"

namespace tickwise::collectives {
namespace {

using Kind = Task::Kind;

/// Whatever happens at a rank takes this many places in the order: one for the message that it
/// sends, and then one for each kind of step that it makes ready.
constexpr std::uint32_t kOrderStep = 4;
constexpr std::uint32_t kStepsPerReport = 32;
constexpr std::size_t kMostListed = 4;

std::string text_of(std::uint32_t number, const char* what) {
  return number == kAny ? formatted("any {}", what) : formatted("{} {}", what, number);
}

}  // namespace

Rank::Rank(Stage& stage, Seating::Occupant occupant, const Timebase& timebase)
    : seat_(stage.seating.seats(occupant.job)[occupant.rank].number),
      occupant_(occupant),
      seats_(stage.seating.seats(occupant.job).data()),
      timebase_(&timebase),
      costs_(stage.loggp ? &stage.loggp->costs(timebase) : nullptr),
      cursor_(stage.jobs[occupant.job].schedule->cursor(occupant.rank)),
      cpus_(stage.jobs[occupant.job].schedule->extent().cpus) {
  if (stage.steps_recorded.load(std::memory_order_relaxed) <= stage.timeline_limit) {
    timeline_ = std::make_unique<std::vector<StepReport>>();
  }
}

void Rank::start(const Scene& scene) {
  now_ = {-1};  // as in LogGOPSim, the first steps are older than any message
  cursor_->start(*this);
  now_ = {};
  work(scene);
}

void Rank::take(const Step& step) {
  Kind kind = Kind::compute;
  Ticks time;
  if (step.kind == Step::Kind::send) {
    kind = Kind::send;
  } else if (step.kind == Step::Kind::receive) {
    kind = Kind::receive;
    time = cpus_[step.cpu];
  } else {
    time = timebase_->round(step.time);
  }
  ++unfinished_;
  Task& task = agenda_.add(kind, step.cpu, step.nic);
  task.created = now_;
  task.creator = occupant_.rank;
  task.order = order_ + 1 + std::to_underlying(kind);
  task.time = time;
  task.size = {step.count};
  task.id = step.id;
  task.peer = step.peer;
  task.tag = step.tag;
  task.lane = {kind, step.cpu, step.nic, step.reports_beginning};
}

/// Begins all that can begin now, and arranges to come back for the rest.
void Rank::work(const Scene& scene) {
  const auto ready_at = [&](const Task& task) {
    const Task::Lane& lane = task.lane;
    if (lane.kind == Kind::receive) {
      return task.time;
    }
    if (costs_ == nullptr || lane.kind == Kind::compute) {
      return cpus_[lane.cpu];
    }
    const net::NicClocks& nic = scene.nic(lane.nic);
    return std::max(cpus_[lane.cpu], lane.kind == Kind::send ? nic.sending : nic.receiving);
  };
  while (!agenda_.empty()) {
    Task task;  // NOLINT(*-member-init): read only if it is taken
    if (const Ticks next = agenda_.take(now_, ready_at, task); next > now_) {
      if (wake_time_ <= now_ || next < wake_time_) {
        wake_time_ = next;
        // Last, since a message that arrives then may be older.
        scene.context.schedule_last(Wake{seat_}, next - now_);
      }
      return;
    }
    begin(scene, task);
  }
}

void Rank::begin(const Scene& scene, const Task& task) {
  order_ += kOrderStep;
  const Kind kind = task.lane.kind;
  if (kind == Kind::arrival) {
    accept(scene, task);
    return;
  }
  const Ticket ticket{task.id, timeline_ ? record(scene, task) : 0};
  Ticks& cpu = cpus_[task.lane.cpu];
  if (kind == Kind::compute) {
    cpu = timebase_->later(now_, task.time);
  } else if (kind == Kind::send) {
    send(scene, task, ticket);
  }
  if (task.lane.reports_beginning) {
    cursor_->begin(task.id, *this);
  }
  if (kind == Kind::receive) {
    if (const auto message = unexpected_.take(task.peer, task.tag)) {
      match(scene, ticket, *message);
    } else {
      receives_.add({task.peer, task.tag, ticket});
    }
  } else if (kind == Kind::compute || (costs_ != nullptr && costs_->is_eager(task.size))) {
    complete(scene, ticket, cpu);
  }
}

void Rank::send(const Scene& scene, const Task& task, Ticket ticket) {
  const Seating::Seat to = seats_[task.peer];
  const std::uint32_t serial = order_;
  ++messages_;
  const auto [kind, cpu, nic, reports] = task.lane;
  if (costs_ == nullptr) {
    const net::Channel channel{
        {scene.context.index()}, to.host, (seat_ << 16U) | to.number, scene.stage.client};
    scene.context.send(scene.network, net::Send{channel, task.size, task.tag});
    sends_.add({task.peer, task.tag, {ticket, task.tag, now_}});
    return;
  }
  costs_->send(now_, task.size, costs_->streaming(task.size), cpus_[cpu], scene.nic(nic));
  scene.context.send(scene.context.group()[to.host.index],
                     Arrival{to.number, occupant_.rank, task.tag, serial, task.size, cpu, nic},
                     costs_->flight());
  if (!costs_->is_eager(task.size)) {
    sends_.add({task.peer, serial, {ticket, task.tag, cpus_[cpu]}});
  }
}

void Rank::receive(const Scene& scene, const Arrival& arrival) {
  now_ = scene.context.now();
  const Task task{now_ - costs_->flight(),
                  arrival.source,
                  arrival.serial,
                  {},
                  arrival.size,
                  arrival.serial,
                  arrival.source,
                  arrival.tag,
                  {Kind::arrival, arrival.cpu, arrival.nic, false}};
  if (agenda_.empty() && std::max(cpus_[arrival.cpu], scene.nic(arrival.nic).receiving) <= now_) {
    begin(scene, task);
  } else {
    agenda_.add(Kind::arrival, arrival.cpu, arrival.nic) = task;
  }
  work(scene);
}

/// The CPU pays for a message when it arrives, whether or not its receive is posted.
void Rank::accept(const Scene& scene, const Task& arrival) {
  Ticks& cpu = cpus_[arrival.lane.cpu];
  costs_->receive(now_, arrival.size, costs_->streaming(arrival.size), cpu,
                  scene.nic(arrival.lane.nic));
  finish_ = std::max(finish_, cpu);
  arrive(scene, {arrival.peer, arrival.tag, {arrival.size, cpu, arrival.id}});
}

void Rank::delivered(const Scene& scene, std::uint32_t source, std::uint32_t tag, Bytes size) {
  now_ = scene.context.now();
  order_ += kOrderStep;
  arrive(scene, {source, tag, {size, now_, 0}});
  work(scene);
}

void Rank::arrive(const Scene& scene, const Envelope& message) {
  if (const auto receive = receives_.take(message.peer, message.tag)) {
    match(scene, receive->value, message);
  } else {
    unexpected_.add(message);
  }
}

void Rank::match(const Scene& scene, Ticket receive, const Envelope& message) {
  if (costs_ != nullptr && !costs_->is_eager(message.value.size)) {
    const Seating::Seat sender = seats_[message.peer];
    scene.context.send(scene.context.group()[sender.host.index],
                       Taken{sender.number, occupant_.rank, message.value.serial}, Ticks{});
  }
  if (timeline_) {
    StepReport& row = (*timeline_)[receive.row];
    std::tie(row.peer, row.tag, row.size) = std::tie(message.peer, message.tag, message.value.size);
  }
  complete(scene, receive, message.value.processed);
}

void Rank::receive(const Scene& scene, Taken taken) {
  released(scene, taken.destination, taken.serial);
}

void Rank::released(const Scene& scene, std::uint32_t destination, std::uint32_t tag) {
  now_ = scene.context.now();
  order_ += kOrderStep;
  if (const auto send = sends_.take(destination, tag)) {
    complete(scene, send->value.ticket, send->value.end);
  }
  work(scene);
}

void Rank::receive(const Scene& scene, Wake /*wake*/) {
  now_ = scene.context.now();
  work(scene);
}

void Rank::receive(const Scene& scene, Done done) {
  now_ = scene.context.now();
  order_ += kOrderStep;
  release_followers(scene, done.id);
  work(scene);
}

void Rank::complete(const Scene& scene, Ticket ticket, Ticks end) {
  end = std::max(end, now_);
  finish_ = std::max(finish_, end);
  if (timeline_) {
    (*timeline_)[ticket.row].end = timebase_->duration(end).seconds;
  }
  if (cpus_.size() == 1 || end == now_) [[likely]] {
    release_followers(scene, ticket.id);
  } else {
    scene.context.schedule(Done{seat_, ticket.id}, end - now_);
  }
}

void Rank::release_followers(const Scene& scene, std::uint32_t id) {
  --unfinished_;
  cursor_->complete(id, *this);
  if (++steps_ % kStepsPerReport == 0) {
    scene.stage.steps_done.fetch_add(kStepsPerReport, std::memory_order_relaxed);
  }
}

std::uint32_t Rank::record(const Scene& scene, const Task& task) {
  if (scene.stage.steps_recorded.fetch_add(1, std::memory_order_relaxed) >=
      scene.stage.timeline_limit) {
    timeline_.reset();
    return 0;
  }
  static_assert(std::to_underlying(Kind::compute) == std::to_underlying(Step::Kind::compute));
  timeline_->push_back({occupant_.job, occupant_.rank, static_cast<Step::Kind>(task.lane.kind),
                        task.peer, task.tag, task.size, timebase_->duration(now_).seconds,
                        std::numeric_limits<double>::quiet_NaN()});
  return static_cast<std::uint32_t>(timeline_->size() - 1);
}

std::string Rank::waiting_for() const {
  std::vector<std::string> steps;
  std::size_t count = 0;
  const auto list = [&](const char* what, std::uint32_t peer, std::uint32_t tag) {
    if (++count <= kMostListed) {
      steps.push_back(formatted("{} {} with {}", what, text_of(peer, "rank"), text_of(tag, "tag")));
    }
  };
  receives_.for_each([&](const auto& it) { list("a receive from", it.peer, it.tag); });
  sends_.for_each([&](const auto& it) { list("a send to", it.peer, it.value.tag); });
  if (count > kMostListed) {
    steps.push_back(formatted("{} more", count - kMostListed));
  }
  return formatted("{}", fmt::join(steps, ", and "));
}

void Rank::list_unreceived(std::vector<UnreceivedMessage>& all) const {
  unexpected_.for_each([&](const Envelope& it) {
    all.push_back({occupant_.job, it.peer, occupant_.rank, it.tag, it.value.size});
  });
}

}  // namespace tickwise::collectives
