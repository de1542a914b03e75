// Models written as C++ processes. "store" is M/M/1 as two processes, "resource" is M/M/1 with a
// process for each customer, and "asleep" and "queued" suspend all at once, to show their memory.

#include "tickwise/kernel/processes.hpp"

#include "harness.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

struct Station : Environment<> {
  Store<Ticks> line{*this};
  Resource server{*this};
  RandomStream stream = context().stream();
  Duration gap;
  std::uint32_t served = 0;
  double total_ticks = 0;

  Station(Context<Station>& context, const Options& options)
      : Environment(context), gap{1 / options.number("--load")} {
    const std::string& model = options.text("--model");
    const std::uint32_t customers = options.count("--customers");
    if (model == "store") {
      start(produce(customers));
      start(consume());
    } else if (model == "resource") {
      start(arrive(customers));
    } else if (model == "asleep" || model == "queued") {
      start(crowd(customers, model == "queued"));
    } else {
      throw std::invalid_argument("--model must be store, resource, asleep or queued");
    }
  }

  Task<> produce(std::uint32_t customers) {
    for (std::uint32_t i = 0; i < customers; ++i) {
      co_await timeout(stream.exponential() * gap);
      co_await line.put(ticks());
    }
  }

  Task<> consume() {
    for (;;) {
      const Ticks arrival = co_await line.get();
      co_await timeout(stream.exponential() * 1_s);
      count(arrival);
    }
  }

  Task<> arrive(std::uint32_t customers) {
    for (std::uint32_t i = 0; i < customers; ++i) {
      co_await timeout(stream.exponential() * gap);
      start(visit());
    }
  }

  Task<> crowd(std::uint32_t customers, bool queued) {
    for (std::uint32_t i = 0; i < customers; ++i) {
      start(queued ? visit() : nap());
      co_await timeout(0_s);
    }
  }

  Task<> visit() {
    Request turn = server.request();
    co_await turn;
    co_await timeout(stream.exponential() * 1_s);
    count(turn.since);
  }

  Task<> nap() {
    co_await timeout(stream.exponential() * 1_s);
    count({});
  }

  void count(Ticks arrival) {
    ++served;
    total_ticks += static_cast<double>((ticks() - arrival).count);
  }
};

Figures measure(const Options& options) {
  Simulation simulation;
  const auto stations = simulation.add<Station>(
      "station", 1, [&](Context<Station>& context) { return Station(context, options); });
  const double seconds = benchmark::seconds_of([&] { simulation.run(); });
  const Station& station = simulation.entity(stations[0]);
  return {{"customers_per_second", station.served / seconds},
          {"response_time",
           station.total_ticks / simulation.timebase().ticks_per_second() / station.served},
          {"peak_megabytes", benchmark::peak_memory_bytes() / 1e6}};
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--model", "store"}, {"--customers", "2e7"}, {"--load", "0.9"}}, measure);
}
