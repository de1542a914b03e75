// M/M/1 at load 0.9, or the closed cycle, on any engine. The time includes the tables.

#include <array>

#include "harness.hpp"
#include "tickwise/queueing/simulate.hpp"
#include "tickwise/queueing/solve.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

queueing::Network single_queue() {
  queueing::Network network;
  network.add_station({.name = "queue"});
  network.add_class({.name = "jobs",
                     .arrivals = {{"queue", {Distribution::exponential(1 / 0.9)}}},
                     .service = {{"queue", Distribution::exponential(1)}}});
  return network;
}

queueing::Network cycle(const std::string& model, std::uint32_t stations, std::uint32_t jobs) {
  constexpr std::array kDisciplines{"delay", "fcfs", "ps", "siro"};
  constexpr std::array<std::array<double, 3>, 4> kRates{
      {{1, 0.5, 0.25}, {4, 4, 4}, {5, 4, 3}, {4.5, 4.5, 4.5}}};
  queueing::Network network;
  for (std::uint32_t i = 0; i < stations; ++i) {
    network.add_station(
        {std::to_string(i), model == "shared" && i % 4 > 0 ? "ps" : kDisciplines.at(i % 4)});
  }
  for (std::uint32_t k = 0; k < 3; ++k) {
    queueing::JobClass job_class{.name = std::to_string(k), .start = "0"};
    for (std::uint32_t i = 0; i < stations; ++i) {
      const std::string name = std::to_string(i);
      const double mean = 1 / kRates.at(i % 4).at(k);
      job_class.service.emplace(name, model == "lognormal" ? Distribution::lognormal(mean, 2)
                                                           : Distribution::exponential(mean));
      job_class.routing[name] =
          std::vector<queueing::Branch>{{{std::to_string((i + 1) % stations)}}};
      job_class.population += job_class.initial[name] = i % 4 == 0 ? jobs : 0;
    }
    network.add_class(std::move(job_class));
  }
  return network;
}

Figures measure(const Options& options) {
  const std::string& model = options.text("--model");
  const std::string& engine = options.text("--engine");
  if (model != "mm1" && model != "cycle" && model != "lognormal" && model != "shared") {
    throw std::invalid_argument("--model must be mm1, cycle, lognormal or shared");
  }
  const queueing::Network network =
      model == "mm1" ? single_queue()
                     : cycle(model, options.count("--stations"), options.count("--jobs"));
  queueing::Result result;
  const double seconds = benchmark::seconds_of([&] {
    result =
        engine == "solve"
            ? queueing::solve(network, {.method = "ctmc"})
            : queueing::simulate(
                  network, {.completions = options.count("--completions"),
                            .engine = engine == "auto" ? std::nullopt : std::optional(engine)});
  });
  const std::string unit = engine == "solve" ? "states" : "completions";
  return {{unit + "_per_second", static_cast<double>(result.counters[unit]) / seconds},
          {"seconds", seconds},
          {"jobs_at_last_station", result.stations.back().jobs.value}};
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--model", "cycle"},
                         {"--engine", "auto"},
                         {"--completions", "2e7"},
                         {"--stations", "4"},
                         {"--jobs", "5"}},
                        measure);
}
