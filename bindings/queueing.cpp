#include "queueing.hpp"

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "tickwise/queueing/sample_path.hpp"
#include "tickwise/queueing/simulate.hpp"
#include "tickwise/queueing/solve.hpp"

namespace tickwise::bindings {
namespace {

using namespace queueing;
using namespace py::literals;
using std::optional;
using std::string;

/// The station and class of each row, and the columns, each followed by its half-widths.
auto table_of(const std::vector<Row>& rows, bool queueing::Column::* applies) {
  std::vector<std::string_view> stations;
  std::vector<std::string_view> classes;
  for (const Row& row : rows) {
    stations.emplace_back(row.station);
    classes.emplace_back(row.job_class);
  }
  Columns columns = py::dict("time"_a = column_of<double>(rows, &Row::time));
  for (const queueing::Column& column : kColumns) {
    if (column.*applies) {
      const string name(column.name);
      columns[name.c_str()] =
          column_of<double>(rows, [&](auto& it) { return (it.*column.field).value; });
      columns[(name + "_ci").c_str()] =
          column_of<double>(rows, [&](auto& it) { return (it.*column.field).half_width; });
    }
  }
  return std::tuple(stations, classes, columns);
}

Columns columns_of(const std::vector<Record>& records) {
  return py::dict("replication"_a = column_of<std::int32_t>(records, &Record::replication),
                  "job"_a = column_of<Whole>(records, &Record::job),
                  "class"_a = column_of<std::int32_t>(records, &Record::job_class),
                  "station"_a = column_of<std::int32_t>(records, &Record::station),
                  "outcome"_a = column_of<std::int8_t>(records, &Record::outcome),
                  "priority"_a = column_of<double>(records, &Record::priority),
                  "arrival"_a = column_of<double>(records, &Record::arrival),
                  "departure"_a = column_of<double>(records, &Record::departure),
                  "waiting_time"_a = column_of<double>(records, &Record::waiting_time),
                  "blocked_time"_a = column_of<double>(records, &Record::blocked_time));
}

void bind_result(py::module_& module) {
  py::class_<Result>(module, "QueueingResult")
      .def("stations",
           [](const Result& it) { return table_of(it.stations, &queueing::Column::of_stations); })
      .def("classes",
           [](const Result& it) { return table_of(it.classes, &queueing::Column::of_classes); })
      .def("jobs", [](const Result& it) { return columns_of(it.jobs); })
      .def("visits", [](const Result& it) { return columns_of(it.visits); })
      .def("response_times", [](const Result& it) { return it.response_times; })
      .def_property_readonly("duration", [](const Result& it) { return it.duration.seconds; })
      .def_property_readonly("warm_up", [](const Result& it) { return it.warm_up.seconds; })
      .def_readonly("method", &Result::method)
      .def_readonly("counters", &Result::counters)
      .def_readonly("converged", &Result::converged)
      .def_readonly("unstable", &Result::unstable)
      .def_readonly("replications", &Result::replications)
      .def_readonly("residual", &Result::residual);
}

/// Runs `work` on a copy of the network, which another thread's changes cannot reach.
template <class Work>
auto on_copy(const Network& network, Work work) {
  return unlocked([&work, copy = network] { return work(copy); });
}

Result run_simulation(
    const Network& network, optional<double> precision,
    const std::vector<std::tuple<string, optional<string>, optional<string>>>& measures,
    optional<Whole> completions, optional<double> until, optional<double> window,
    optional<double> warm_up, optional<Whole> replications, optional<int> threads, Seed seed,
    optional<string> engine, optional<double> tick, bool records, Progress progress) {
  Options options{precision,
                  {},
                  completions,
                  optional_duration(until),
                  optional_duration(window),
                  optional_duration(warm_up),
                  replications,
                  threads,
                  seed,
                  std::move(engine),
                  optional_duration(tick),
                  records,
                  std::move(progress)};
  for (const auto& [column, station, job_class] : measures) {
    options.measures.push_back({column, station, job_class});
  }
  return on_copy(network, [&](const Network& it) { return simulate(it, options); });
}

template <class Number>
py::array_t<Number> array_of(const std::vector<Number>& values) {
  return py::array_t<Number>(std::ssize(values), values.data());
}

Columns chain_of(const Network& network, Whole max_states, const Progress& progress) {
  const MarkovChain chain =
      on_copy(network, [&](const Network& it) { return markov_chain(it, max_states, progress); });
  return py::dict("starts"_a = array_of(chain.generator.starts),
                  "columns"_a = array_of(chain.generator.columns),
                  "values"_a = array_of(chain.generator.values),
                  "initial"_a = array_of(chain.initial), "counts"_a = array_of(chain.counts));
}

template <class Count>
std::pair<py::array, py::array> paths_as(std::span<const Network* const> networks,
                                         const PathShape& shape, const PathOptions& options) {
  py::array_t<double> times({shape.networks, shape.rows});
  py::array_t<Count> counts({shape.networks, shape.rows, shape.stations, shape.classes});
  const std::span time_cells(times.mutable_data(), static_cast<std::size_t>(times.size()));
  const std::span count_cells(counts.mutable_data(), static_cast<std::size_t>(counts.size()));
  unlocked([&] { sample_paths(networks, shape, time_cells, count_cells, options); });
  return {times, counts};
}

std::pair<py::array, py::array> paths_of(const std::vector<Network>& networks, Whole steps,
                                         Seed seed, optional<int> threads, bool compact,
                                         Progress progress) {
  std::vector<const Network*> all(networks.size());
  std::ranges::transform(networks, all.begin(), [](const Network& it) { return &it; });
  const PathShape shape = path_shape(all, steps);
  const PathOptions options{seed, threads, std::move(progress)};
  return compact && shape.most_jobs < 128 ? paths_as<std::int8_t>(all, shape, options)
                                          : paths_as<std::int32_t>(all, shape, options);
}

}  // namespace

void bind_queueing(py::module_& module) {
  bind_queueing_model(module);
  bind_result(module);
  bind_queueing_attachment(module);
  module.attr("DEFAULT_MAX_STATES") = kDefaultMaxStates;
  module.def("simulate_queues", &run_simulation, "network"_a, "precision"_a, "measures"_a,
             "completions"_a, "until"_a, "window"_a, "warm_up"_a, "replications"_a, "threads"_a,
             "seed"_a, "engine"_a, "tick"_a, "records"_a, "progress"_a);
  module.def(
      "solve_queues",
      [](const Network& network, optional<string> method, std::vector<double> times,
         Whole max_states, Progress progress) {
        const SolveOptions options{std::move(method), std::move(times), max_states,
                                   std::move(progress)};
        return on_copy(network, [&](const Network& it) { return solve(it, options); });
      },
      "network"_a, "method"_a, "times"_a, "max_states"_a, "progress"_a);
  module.def("markov_chain", &chain_of, "network"_a, "max_states"_a, "progress"_a);
  module.def("sample_paths", &paths_of, "networks"_a, "steps"_a, "seed"_a, "threads"_a, "compact"_a,
             "progress"_a);
}

}  // namespace tickwise::bindings
