#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "tickwise/core/error.hpp"

namespace tickwise {

/// Whether `action` throws an `Exception` whose message contains `text`.
template <class Exception = InputError, class Action>
testing::AssertionResult throws(Action action, std::string_view text) {
  try {
    static_cast<void>(action());
  } catch (const Exception& error) {
    if (std::string_view(error.what()).contains(text)) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace tickwise
