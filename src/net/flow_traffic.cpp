#include "tickwise/net/flow_traffic.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <span>
#include <utility>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {

void require_valid(std::span<const Flow> flows, std::uint32_t hosts) {
  require_between(std::ssize(flows), 0, std::numeric_limits<std::uint32_t>::max(),
                  "the number of flows");
  for (std::uint32_t row = 0; row < flows.size(); ++row) {
    const Flow& flow = flows[row];
    if (std::max(flow.source, flow.destination).index >= hosts) {
      refuse("flow {} goes from host {} to host {}, but the topology has only hosts 0 to {}", row,
             flow.source.index, flow.destination.index, hosts - 1);
    }
    if (!std::isfinite(flow.start.seconds) || flow.start.seconds < 0) {
      refuse("flow {}: start must be finite and at least 0, got {}", row, flow.start.seconds);
    }
    if (!(flow.max_rate.bits_per_second > 0)) {
      refuse("flow {}: max_rate must be positive, got {}", row, flow.max_rate.bits_per_second);
    }
  }
}

struct FlowTraffic::Table {
  std::vector<Flow> flows;
  std::vector<std::vector<std::uint32_t>> rows_by_source;
  ClientId client{};
  /// Each row is written by the entity at its destination alone.
  std::vector<Ticks> finish;
  // Relaxed: these order nothing, and are read only to show progress or after the threads join.
  alignas(lockfree::kCacheSeparation) std::atomic<std::uint64_t> finished = 0;
  std::atomic<std::uint64_t> unreachable = 0;

  [[nodiscard]] Channel channel(std::uint32_t row) const {
    return {flows[row].source, flows[row].destination, row, client};
  }
};

/// The client at one host. Only its next start is ever scheduled.
class FlowTraffic::Sender {
 public:
  struct Start {};
  using Inbox = Messages<Start, Notice>;

  Sender(Context<Sender>& context, std::shared_ptr<Table> table)
      : table_(std::move(table)),
        rows_(table_->rows_by_source[context.index()]),
        network_(context.link<Send>()) {
    std::ranges::stable_sort(rows_, {}, [&](std::uint32_t row) { return start_of(context, row); });
    schedule_next(context);
  }

  void receive(Context<Sender>& context, Start /*start*/) {
    for (; !rows_.empty() && start_of(context, rows_[0]) == context.now();
         rows_ = rows_.subspan(1)) {
      const std::uint32_t row = rows_[0];
      const Flow& flow = table_->flows[row];
      send_capped(context, network_, {table_->channel(row), flow.size, row, true}, flow.max_rate);
    }
    schedule_next(context);
  }

  void receive(const EntityContext& context, const Notice& notice) {
    // A duplicate that a failing link sends the long way may come after its connection has closed.
    if (notice.kind == Notice::Kind::delivered && table_->finish[notice.id] == Ticks::never()) {
      table_->finish[notice.id] = context.now();
      table_->finished.fetch_add(1, std::memory_order_relaxed);
    } else if (notice.kind == Notice::Kind::failed) {
      table_->unreachable.fetch_add(1, std::memory_order_relaxed);
    }
  }

 private:
  [[nodiscard]] Ticks start_of(const EntityContext& context, std::uint32_t row) const {
    const Duration start = table_->flows[row].start;
    try {
      return context.timebase().round(start);
    } catch (const TimeOverflowError& error) {
      throw TimeOverflowError(
          formatted("flow {}: {}, or count time from the first start", row, error.what()));
    }
  }

  void schedule_next(Context<Sender>& context) const {
    if (!rows_.empty()) {
      context.schedule(Start{}, start_of(context, rows_[0]) - context.now());
    }
  }

  std::shared_ptr<Table> table_;
  std::span<std::uint32_t> rows_;  ///< not yet started, in order of start
  Link<Send> network_;
};

FlowTraffic::FlowTraffic(Simulation& simulation, Network& network, std::vector<Flow> flows,
                         const std::string& name)
    : simulation_(&simulation), network_(&network), table_(std::make_shared<Table>()) {
  const std::uint32_t hosts = network.topology().host_count();
  require_valid(flows, hosts);
  table_->rows_by_source.resize(hosts);
  for (std::uint32_t row = 0; row < flows.size(); ++row) {
    table_->rows_by_source[flows[row].source.index].push_back(row);
  }
  table_->finish.assign(flows.size(), Ticks::never());
  table_->flows = std::move(flows);

  const Group<Sender> senders = simulation.add<Sender>(
      name, hosts, [table = table_](Context<Sender>& context) { return Sender(context, table); });
  table_->client = network.add_client([&](HostId host) { return senders[host.index]; });
}

std::uint64_t FlowTraffic::finished_count() const { return table_->finished; }
std::uint64_t FlowTraffic::unreachable_count() const { return table_->unreachable; }

std::vector<FlowReport> FlowTraffic::report() const {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  const Timebase& timebase = simulation_->timebase();
  std::vector<FlowReport> rows;
  rows.reserve(table_->flows.size());
  for (std::uint32_t row = 0; row < table_->flows.size(); ++row) {
    const Flow& flow = table_->flows[row];
    const Ticks finish = table_->finish[row];
    if (finish == Ticks::never()) {
      rows.push_back(
          {kUnknown, kUnknown, kUnknown, network_->progress(table_->channel(row)).count});
      continue;
    }
    const Ticks taken = finish - timebase.round(flow.start);
    const Ticks ideal = network_->idle_time(table_->channel(row), flow.size);
    const double slowdown =  // a flow to its own host takes no time, and could take no less
        taken == ideal ? 1 : static_cast<double>(taken.count) / static_cast<double>(ideal.count);
    rows.push_back({timebase.duration(finish).seconds, timebase.duration(taken).seconds, slowdown,
                    flow.size.count});
  }
  return rows;
}

}  // namespace tickwise::net
