#pragma once

#include <stdexcept>

namespace tickwise {

/// The base of every error that Tickwise throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value or a call breaks a rule. The message names the thing, the value and the rule.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A run waits for something that can no longer happen.
class DeadlockError : public Error {
 public:
  using Error::Error;
};

/// A time does not fit in a 64-bit count of ticks.
class TimeOverflowError : public Error {
 public:
  using Error::Error;
};

/// A model's own code threw. The original exception is nested (`std::rethrow_if_nested`).
class ModelError : public Error {
 public:
  using Error::Error;
};

}  // namespace tickwise
