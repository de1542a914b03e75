#include <pybind11/functional.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <fstream>

#include "net.hpp"
#include "tickwise/collectives/algorithms.hpp"
#include "tickwise/collectives/goal.hpp"
#include "tickwise/collectives/replay.hpp"
#include "tickwise/collectives/stored_schedule.hpp"

namespace tickwise::bindings {
namespace {

using namespace collectives;
using namespace py::literals;

struct SharedSchedule {
  std::shared_ptr<const Schedule> pointer;
};

struct ScheduleBuilder {
  std::vector<StepGraph> graphs;
};

void heed_ctrl_c() {
  if (PyErr_CheckSignals() != 0) {
    throw py::error_already_set();
  }
}

/// Python has -1 for `kAny`.
Whole signed_any(std::uint32_t number) { return number == kAny ? -1 : Whole{number}; }

Columns columns_of(const std::vector<RankReport>& ranks) {
  return py::dict("job"_a = column_of<Whole>(ranks, &RankReport::job),
                  "rank"_a = column_of<Whole>(ranks, &RankReport::rank),
                  "host"_a = column_of<Whole>(ranks, [](auto& it) { return it.host.index; }),
                  "finish"_a = column_of<double>(ranks, &RankReport::finish));
}

Columns columns_of(const std::vector<StepReport>& steps) {
  return py::dict("job"_a = column_of<Whole>(steps, &StepReport::job),
                  "rank"_a = column_of<Whole>(steps, &StepReport::rank),
                  "kind"_a = column_of<std::int8_t>(steps, &StepReport::kind),
                  "peer"_a = column_of<Whole>(steps, [](auto& it) { return signed_any(it.peer); }),
                  "tag"_a = column_of<Whole>(steps, [](auto& it) { return signed_any(it.tag); }),
                  "size"_a = column_of<Whole>(steps, [](auto& it) { return it.size.count; }),
                  "start"_a = column_of<double>(steps, &StepReport::start),
                  "end"_a = column_of<double>(steps, &StepReport::end));
}

Columns columns_of(const std::vector<UnreceivedMessage>& messages) {
  return py::dict("job"_a = column_of<Whole>(messages, &UnreceivedMessage::job),
                  "source"_a = column_of<Whole>(messages, &UnreceivedMessage::source),
                  "destination"_a = column_of<Whole>(messages, &UnreceivedMessage::destination),
                  "tag"_a = column_of<Whole>(messages, &UnreceivedMessage::tag),
                  "size"_a = column_of<Whole>(messages, [](auto& it) { return it.size.count; }));
}

void save_trace(const std::filesystem::path& path, const Column<std::uint32_t>& job,
                const Column<std::uint32_t>& rank, const Column<std::uint8_t>& kind,
                const Column<std::uint32_t>& peer, const Column<std::uint64_t>& size,
                const Column<double>& start, const Column<double>& end) {
  std::vector<StepReport> steps;
  steps.reserve(span_of(job).size());
  for (py::ssize_t row = 0; row < job.size(); ++row) {
    steps.push_back({job.at(row),
                     rank.at(row),
                     static_cast<Step::Kind>(kind.at(row)),
                     peer.at(row),
                     0,
                     {size.at(row)},
                     start.at(row),
                     end.at(row)});
  }
  const py::gil_scoped_release release;
  std::ofstream out(path);
  write_trace(out, steps);
}

void bind_schedules(py::module_& module) {
  module.attr("MAX_RANKS") = kMaxRanks;
  module.attr("ANY") = kAny;
  py::class_<SharedSchedule>(module, "StepSchedule")
      .def_property_readonly(
          "ranks", [](const SharedSchedule& self) { return self.pointer->extent().ranks; })
      .def(
          "to_goal",
          [](const SharedSchedule& self, bool exact_times) {
            return to_goal(*self.pointer, {exact_times, heed_ctrl_c});
          },
          "exact_times"_a);
  module.def("collective_names", &collective_names);
  module.def("algorithm_names", &algorithm_names, "collective"_a);
  module.def(
      "schedule_of",
      [](std::string collective, std::string algorithm, Whole ranks, std::uint64_t size,
         std::vector<std::uint64_t> sizes, Whole root, bool is_commutative, double reduction,
         Whole repeats) {
        return SharedSchedule{schedule_of({std::move(collective),
                                           std::move(algorithm),
                                           ranks,
                                           size,
                                           std::move(sizes),
                                           {},
                                           root,
                                           is_commutative,
                                           false,
                                           {reduction},
                                           repeats})};
      },
      "collective"_a, "algorithm"_a, "ranks"_a, "size"_a, "sizes"_a, "root"_a, "is_commutative"_a,
      "reduction"_a, "repeats"_a);
  module.def(
      "parse_goal",
      [](std::string_view text) {
        return SharedSchedule{parse_goal(text, {.after_each_rank = heed_ctrl_c})};
      },
      "text"_a);

  py::class_<ScheduleBuilder>(module, "ScheduleBuilder")
      .def(py::init(
               [](std::uint32_t ranks) { return ScheduleBuilder{std::vector<StepGraph>(ranks)}; }),
           "ranks"_a)
      .def(
          "add",
          [](ScheduleBuilder& self, std::uint32_t rank, std::uint8_t kind, std::uint64_t size,
             double time, std::uint32_t peer, std::uint32_t tag, std::uint8_t cpu, std::uint8_t nic,
             const std::vector<std::uint32_t>& after) {
            const StepGraph::Node node{size, {time}, peer, tag, static_cast<Step::Kind>(kind),
                                       cpu,  nic};
            require_valid(node, static_cast<std::uint32_t>(self.graphs.size()));
            StepGraph& graph = self.graphs.at(rank);
            const std::uint32_t step = graph.add(node);
            for (const std::uint32_t earlier : after) {
              graph.add(StepGraph::Edge{earlier, step});
            }
            return step;
          },
          "rank"_a, "kind"_a, "size"_a, "time"_a, "peer"_a, "tag"_a, "cpu"_a, "nic"_a, "after"_a)
      .def("build", [](const ScheduleBuilder& self) {
        return SharedSchedule{stored_schedule(self.graphs)};
      });
}

std::unique_ptr<Replay> make_replay(
    const std::vector<std::pair<SharedSchedule, Column<std::uint32_t>>>& listed,
    const std::optional<net::Topology>& topology, const net::NetworkModel& model, bool at_random,
    Whole ranks_per_host, Flows& background, const net::Options& network,
    std::optional<std::uint64_t> timeline_limit) {
  std::vector<Job> jobs;
  for (const auto& [schedule, hosts] : listed) {
    Job& job = jobs.emplace_back(Job{schedule.pointer});
    for (const std::uint32_t host : span_of(hosts)) {
      job.hosts.push_back({host});
    }
  }
  ReplayOptions options{at_random ? Placement::random : Placement::linear, ranks_per_host,
                        std::move(background.rows), network};
  options.timeline_limit = timeline_limit.value_or(options.timeline_limit);
  return unlocked([&] {
    return std::make_unique<Replay>(std::move(jobs), topology, model, std::move(options));
  });
}

}  // namespace

void bind_collectives(py::module_& module) {
  bind_schedules(module);
  py::class_<Result>(module, "ReplayResult")
      .def_property_readonly("makespan", [](const Result& self) { return self.makespan.seconds; })
      .def_readonly("messages", &Result::messages)
      .def_readonly("network", &Result::network)
      .def("ranks", [](const Result& self) { return columns_of(self.ranks); })
      .def("timeline",
           [](const Result& self) {
             return self.timeline ? std::optional(columns_of(*self.timeline)) : std::nullopt;
           })
      .def("unreceived", [](const Result& self) { return columns_of(self.unreceived); });
  py::class_<Replay>(module, "Replay")
      .def(py::init(&make_replay), "jobs"_a, "topology"_a, "model"_a, "at_random"_a,
           "ranks_per_host"_a, "background"_a, "options"_a, "timeline_limit"_a)
      .def("advance", &advance_with_progress<Replay>, "until"_a, "progress"_a)
      .def("result", &Replay::result, py::call_guard<py::gil_scoped_release>());
  module.def("save_trace", &save_trace, "path"_a, "job"_a, "rank"_a, "kind"_a, "peer"_a, "size"_a,
             "start"_a, "end"_a);
}

}  // namespace tickwise::bindings
