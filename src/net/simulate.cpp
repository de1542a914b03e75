#include "tickwise/net/simulate.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"

namespace tickwise::net {

Run::Run(const Topology& topology, std::vector<Flow> flows, const NetworkModel& model,
         const Options& options, const OtherClients& others)
    : simulation_(options.simulation),
      attachment_(simulation_, topology, model,
                  {.background = std::move(flows), .largest_message = others.largest_message}),
      changes_(options.link_changes.rbegin(), options.link_changes.rend()) {
  for (const LinkChange& change : changes_) {
    require_at_least(change.time.seconds, 0, "the time of a link's change");
    attachment_.network().require_changeable(change.link, change.bandwidth);
  }
  std::ranges::stable_sort(changes_, std::greater{}, &LinkChange::time);
  if (others.add) {
    others.add(simulation_, attachment_.network());
  }
  const Timebase& timebase = simulation_.timebase();
  if (!options.queue_trace) {
    return;
  }
  sample_interval_ = options.queue_trace->interval;
  require_positive(sample_interval_.seconds, "the interval of a queue trace");
  std::ignore = timebase.constant(sample_interval_, "the interval of a queue trace");
  if (options.queue_trace->links) {
    queues_.links = *options.queue_trace->links;
  } else {
    for (LinkId link; link.index < topology.links().size(); ++link.index) {
      queues_.links.push_back(link);
    }
  }
  sample_queues();
}

void Run::sample_queues() {
  if (std::ssize(queues_.bytes) + std::ssize(queues_.times) >= kMaxQueueSamples) {
    refuse("the queue trace passed {} samples at {}; trace fewer links, or less often",
           kMaxQueueSamples, to_string(Duration{queues_.times.back()}));
  }
  const Timebase& timebase = simulation_.timebase();
  for (const LinkId link : queues_.links) {
    require_between(link.index, 0, std::ssize(attachment_.network().topology().links()) - 1,
                    "a link");
    queues_.bytes.push_back(attachment_.network().queued(link).count);
  }
  queues_.times.push_back(timebase.duration(simulation_.now()).seconds);
  next_sample_ = timebase.round(static_cast<double>(queues_.times.size()) * sample_interval_);
}

Ticks Run::next_change() {
  return changes_.empty() ? Ticks::never() : simulation_.timebase().round(changes_.back().time);
}

StopReason Run::advance(Duration until, const std::function<bool(std::uint64_t)>& keep_going) {
  const Ticks end = simulation_.timebase().round(until);
  RunOptions options;
  if (keep_going) {
    options.keep_going = [&](Ticks /*reached*/) {
      return keep_going(attachment_.background().finished_count());
    };
  }
  // Stopping to read the queues or to change a link costs the packets nothing.
  for (;;) {
    for (; next_change() == simulation_.now(); changes_.pop_back()) {
      const auto& [time, link, bandwidth] = changes_.back();
      attachment_.network().set_bandwidth(link, bandwidth);
      failed_.erase(link);
      if (bandwidth == Rate{}) {
        failed_.insert(link);
      }
    }
    options.until = std::min({end, next_sample_, next_change()});
    StopReason reason = simulation_.run(options);
    const bool may_resume = !failed_.empty() && !changes_.empty();
    attachment_.network().expect_changes(may_resume);
    if (reason == StopReason::idle && may_resume) {
      reason = StopReason::limit;
    } else if (reason == StopReason::idle) {
      changes_.clear();
    }
    if (reason != StopReason::limit) {
      return reason;
    }
    if (options.until == next_sample_) {
      sample_queues();
    }
    if (options.until == end) {
      return reason;
    }
  }
}

Result Run::result() const {
  Result result = attachment_.result();
  result.queues = queues_;
  return result;
}

Result simulate(const Topology& topology, std::vector<Flow> flows, const NetworkModel& model,
                const Options& options) {
  Run run(topology, std::move(flows), model, options);
  run.advance();
  return run.result();
}

}  // namespace tickwise::net
