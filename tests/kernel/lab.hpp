#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <utility>

#include "tickwise/kernel/processes.hpp"

namespace tickwise {

/// An entity that runs one script, and keeps a log.
struct Lab : Environment<> {
  using Script = std::function<Task<>(Lab&)>;

  Script script;
  std::string log;

  Lab(Context<Lab>& context, Script its_script, const EnvironmentOptions& options)
      : Environment(context, options), script(std::move(its_script)) {
    start(script(*this), "script");
  }

  void note(std::string_view what) { log += fmt::format("{}@{} ", what, now().seconds); }

  Task<> note_after(Duration delay, std::string what) {
    co_await timeout(delay);
    note(what);
  }
};

struct LabRun {
  Simulation simulation;
  Group<Lab> labs;

  explicit LabRun(const Lab::Script& script, EnvironmentOptions options = {})
      : labs(simulation.add<Lab>(
            "lab", 1, [=](Context<Lab>& context) { return Lab(context, script, options); })) {}

  const std::string& log() {
    simulation.run();
    return simulation.entity(labs[0]).log;
  }
};

inline std::string log_of(const Lab::Script& script) { return LabRun(script).log(); }

}  // namespace tickwise
