#pragma once

#include <string_view>

#include "core/require.hpp"

namespace tickwise::queueing {

/// How far from 1 the probabilities of a row may sum, as people and files round them.
inline constexpr double kRounding = 1e-6;

/// Runs `check`, and puts the thing that it is about in front of its error.
template <class Check>
void about(std::string_view kind, std::string_view name, Check check) {
  try {
    check();
  } catch (const InputError& error) {
    refuse("{} \"{}\": {}", kind, name, error.what());
  }
}

}  // namespace tickwise::queueing
