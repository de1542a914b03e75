#pragma once

#include <cstdint>
#include <deque>
#include <iosfwd>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tickwise/core/time.hpp"

namespace tickwise {

/// A record of what one entity's processes and resources did, to be viewed in Perfetto.
class Timeline {
 public:
  /// Recording stops at this many entries, which take 240 MB, and over 1 GB as a file.
  static constexpr std::size_t kMaxEntries = 10'000'000;

  enum class Name : std::uint32_t {};

  explicit Timeline(const std::string& title) : title_(name(title)) {}

  Name name(const std::string& text);

  /// Gives the process with this number a row. Viewers show the number after the title.
  void add_process(std::uint64_t process, const std::string& title);
  /// From now on the process waits for `what`.
  void set_state(std::uint64_t process, Ticks now, const std::string& what);
  void end_process(std::uint64_t process, Ticks now);
  /// A point of a graph.
  void set_counter(Name counter, Ticks now, double value);
  /// Something that may overlap others of its name, such as a message in flight.
  void add_interval(const std::string& what, Ticks start, Ticks end);

  [[nodiscard]] bool is_full() const { return entries_.size() >= kMaxEntries; }

  /// Writes the Chrome trace format. States that still hold are closed at `now`, and tick zero is
  /// shown as `origin`. Null timelines are left out, but one at least must have been recorded.
  static void write(std::ostream& out, std::span<const Timeline* const> timelines,
                    const Timebase& timebase, Ticks now, Duration origin = {});

 private:
  enum class Kind : std::uint8_t { row, state, end, counter, interval };

  struct Entry {
    Ticks time;
    Name name;
    Kind kind;
    std::uint64_t detail;  ///< a process's number, a counter's bits or an interval's start
  };
  class Writer;

  void add(Kind kind, Ticks time, const std::string& text, std::uint64_t detail);

  std::unordered_map<std::string, Name> names_;
  std::vector<const std::string*> texts_;  ///< by name
  Name title_;
  std::deque<Entry> entries_;
};

}  // namespace tickwise
