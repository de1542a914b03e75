#include "tickwise/kernel/timeline.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <ostream>

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise {
namespace {

std::string json_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') {
      quoted += {'\\', character};
    } else if (static_cast<unsigned char>(character) < ' ') {
      quoted += formatted("\\u{:04x}", int{character});
    } else {
      quoted += character;
    }
  }
  return quoted + '"';
}

}  // namespace

Timeline::Name Timeline::name(const std::string& text) {
  const auto [entry, is_new] = names_.try_emplace(text, static_cast<Name>(texts_.size()));
  if (is_new) {
    texts_.push_back(&entry->first);
  }
  return entry->second;
}

void Timeline::add(Kind kind, Ticks time, const std::string& text, std::uint64_t detail) {
  if (!is_full()) {
    entries_.push_back({time, name(text), kind, detail});
  }
}

void Timeline::add_process(std::uint64_t process, const std::string& title) {
  add(Kind::row, {}, title, process);
}

void Timeline::set_state(std::uint64_t process, Ticks now, const std::string& what) {
  add(Kind::state, now, what, process);
}

void Timeline::end_process(std::uint64_t process, Ticks now) { add(Kind::end, now, {}, process); }

void Timeline::add_interval(const std::string& what, Ticks start, Ticks end) {
  add(Kind::interval, end, what, static_cast<std::uint64_t>(start.count));
}

void Timeline::set_counter(Name counter, Ticks now, double value) {
  if (!is_full()) {
    entries_.push_back({now, counter, Kind::counter, std::bit_cast<std::uint64_t>(value)});
  }
}

/// Writes one timeline as a "process" of the trace, whose "threads" are our processes.
class Timeline::Writer {
 public:
  Writer(std::ostream& out, const Timeline& timeline, std::size_t number, const Timebase& timebase,
         Duration origin)
      : out_(out), timeline_(timeline), number_(number), timebase_(timebase), origin_(origin) {
    names_.reserve(timeline.texts_.size());
    for (const std::string* text : timeline.texts_) {
      names_.push_back(json_string(*text));
    }
  }

  void write(Ticks now, bool is_first) {
    out_ << formatted(R"({}{{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                      is_first ? "" : ",\n", number_, text(timeline_.title_));
    Ticks last;
    for (const Entry& entry : timeline_.entries_) {
      write(entry);
      last = std::max(last, entry.time);
    }
    if (timeline_.is_full()) {
      now = last;
      event(R"("ph":"i","s":"p","ts":{},"name":"the timeline is full")", microseconds(now));
    }
    while (!states_.empty()) {
      close_state(states_.begin()->first, now);
    }
  }

 private:
  void write(const Entry& entry) {
    const double time = microseconds(entry.time);
    switch (entry.kind) {
      case Kind::row:
        event(R"("ph":"M","tid":{},"name":"thread_name","args":{{"name":{}}})", entry.detail,
              text(entry.name));
        break;
      case Kind::state:
        close_state(entry.detail, entry.time);
        states_.emplace(entry.detail, &entry);
        break;
      case Kind::end:
        close_state(entry.detail, entry.time);
        break;
      case Kind::counter:
        event(R"("ph":"C","ts":{},"name":{},"args":{{"value":{}}})", time, text(entry.name),
              std::bit_cast<double>(entry.detail));
        break;
      case Kind::interval:
        ++intervals_;
        for (const auto& [phase, when] :
             {std::pair('b', microseconds({static_cast<std::int64_t>(entry.detail)})),
              std::pair('e', time)}) {
          event(R"("ph":"{}","cat":"interval","id2":{{"local":{}}},"ts":{},"name":{})", phase,
                intervals_, when, text(entry.name));
        }
        break;
    }
  }

  void close_state(std::uint64_t process, Ticks end) {
    const auto state = states_.extract(process);
    if (state && state.mapped()->time < end) {
      const Entry& start = *state.mapped();
      // Not a start and a length: rounding could make those overlap the next, which viewers drop.
      event(R"("ph":"B","tid":{},"ts":{},"name":{})", process, microseconds(start.time),
            text(start.name));
      event(R"("ph":"E","tid":{},"ts":{},"name":{})", process, microseconds(end), text(start.name));
    }
  }

  template <class... Arguments>
  void event(fmt::format_string<Arguments...> fields, Arguments&&... arguments) {
    line_.clear();
    fmt::format_to(fmt::appender(line_), ",\n{{\"pid\":{},", number_);
    fmt::format_to(fmt::appender(line_), fields, std::forward<Arguments>(arguments)...);
    line_.push_back('}');
    out_.write(line_.data(), static_cast<std::streamsize>(line_.size()));
  }

  [[nodiscard]] const std::string& text(Name name) const {
    return names_[static_cast<std::size_t>(name)];
  }
  [[nodiscard]] double microseconds(Ticks time) const {
    return (origin_.seconds * 1e6) +
           (static_cast<double>(time.count) / (timebase_.ticks_per_second() / 1e6));
  }

  std::ostream& out_;
  const Timeline& timeline_;
  std::size_t number_;
  Timebase timebase_;
  Duration origin_;
  std::vector<std::string> names_;
  std::map<std::uint64_t, const Entry*> states_;  ///< the open one of each process
  std::uint64_t intervals_ = 0;
  fmt::memory_buffer line_;
};

void Timeline::write(std::ostream& out, std::span<const Timeline* const> timelines,
                     const Timebase& timebase, Ticks now, Duration origin) {
  if (std::ranges::count(timelines, nullptr) == std::ssize(timelines)) {
    refuse("no timeline was recorded; ask for one with the timeline option");
  }
  out << "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
  std::size_t written = 0;
  for (const Timeline* const timeline : timelines) {
    if (timeline != nullptr) {
      ++written;
      Writer(out, *timeline, written, timebase, origin).write(now, written == 1);
    }
  }
  if (!(out << "\n]}\n" << std::flush)) {
    throw Error("the timeline could not be written");
  }
}

}  // namespace tickwise
