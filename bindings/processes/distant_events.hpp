#pragma once

#include <cstddef>
#include <vector>

#include "processes/c_api.hpp"
#include "tickwise/core/time.hpp"

namespace tickwise::bindings {

/// Events beyond the reach of the clock, such as a patience of `sys.maxsize` or a heavy tail's
/// sample. They are an error only if a run has to get there.
class DistantEvents {
 public:
  void add(py::object event, Duration time);
  /// Throws the overflow error, unless all who waited for these events have stopped waiting.
  void require_none(const Timebase& timebase);

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    visit_each(entries_, &Entry::event, visit);
  }

 private:
  struct Entry {
    py::object event;
    Duration time;
  };

  void forget_abandoned();

  std::vector<Entry> entries_;
  std::size_t size_at_next_sweep_ = 0;
};

}  // namespace tickwise::bindings
