#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tickwise/core/statistics.hpp"

namespace tickwise::queueing {

/// Called on the caller's thread during long work, with a count of what is done. Throw to stop.
using Progress = std::function<void(std::uint64_t)>;

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// A figure, with the half-width of its 95% interval if it was simulated.
struct Estimate {
  double value = kUnknown;
  double half_width = kUnknown;
};

/// The figures of one class at a station, of all classes there, or of a class from end to end.
struct Row {
  std::string station;    ///< empty from end to end
  std::string job_class;  ///< "all" for all
  double time = 0;        ///< the start of its window, or the instant solved for

  Estimate jobs{};           ///< the mean number present
  Estimate utilization{};    ///< per server, and 0 at a delay station
  Estimate throughput{};     ///< of jobs that finish
  Estimate response_time{};  ///< per visit, or from end to end
  Estimate waiting_time{};   ///< the response time less the time on a server
  Estimate loss{};           ///< the share that is dropped, balks or gives up
  Estimate abandonment{};    ///< jobs a second that give up waiting
  Estimate response_time_p50{};
  Estimate response_time_p95{};
  Estimate response_time_p99{};
};

struct Column {
  std::string_view name;
  Estimate Row::* field;
  bool of_stations;
  bool of_classes;
};

inline constexpr std::array kColumns{
    Column{"jobs", &Row::jobs, true, true},
    Column{"utilization", &Row::utilization, true, false},
    Column{"throughput", &Row::throughput, true, true},
    Column{"response_time", &Row::response_time, true, true},
    Column{"waiting_time", &Row::waiting_time, true, false},
    Column{"loss", &Row::loss, true, true},
    Column{"abandonment", &Row::abandonment, true, false},
    Column{"response_time_p50", &Row::response_time_p50, false, true},
    Column{"response_time_p95", &Row::response_time_p95, false, true},
    Column{"response_time_p99", &Row::response_time_p99, false, true},
};

enum class Outcome : std::uint8_t { finished, lost, abandoned, unfinished };

/// A job's visit to a station, or its way through the network. For a closed class that is a cycle.
struct Record {
  std::uint64_t job = 0;  ///< the tasks of a fork have their job's number
  std::uint32_t replication = 0;
  std::uint32_t job_class = 0;  ///< its position in `Network::classes`
  std::uint32_t station = 0;    ///< for a visit, its position in `Network::nodes`
  Outcome outcome = Outcome::finished;
  double priority = 0;
  double arrival = 0;
  double departure = kUnknown;
  double waiting_time = 0;  ///< of a visit, with `blocked_time`
  double blocked_time = 0;
};

struct Result {
  std::vector<Row> stations;
  std::vector<Row> classes;
  /// "recursion", "ctmc" or "kernel" for a simulation, and "mva" or "ctmc" for a solution.
  std::string method;
  /// "completions", and the jobs that "arrived", "finished", were "lost" and are "present", warm-up
  /// included. A chain has its "states" instead.
  std::map<std::string, std::int64_t> counters;

  /// Whether the precision was reached, or if none was asked for, whether the run looks settled.
  bool converged = true;
  /// The stations and regions whose queues grow without end. Their means are infinite.
  std::vector<std::string> unstable;
  Duration duration;  ///< of a replication, on average
  Duration warm_up;
  std::int64_t replications = 0;
  std::vector<Tally> response_times;  ///< by class
  std::vector<Record> jobs;
  std::vector<Record> visits;

  /// How far the flows of a chain's steady state are from balance, as a share of all flow.
  double residual = 0;

  /// The first row of a station. The default class is all of them.
  [[nodiscard]] const Row& station(std::string_view name, std::string_view job_class = "all") const;
  [[nodiscard]] const Row& job_class(std::string_view name) const;
};

}  // namespace tickwise::queueing
