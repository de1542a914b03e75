#pragma once

namespace tickwise::detail {

/// Keeps a flag set until the end of a scope.
class ScopedFlag {
 public:
  explicit ScopedFlag(bool& flag) : flag_(&flag) { flag = true; }
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { *flag_ = false; }

 private:
  bool* flag_;
};

}  // namespace tickwise::detail
