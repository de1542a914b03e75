#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "core/formatted.hpp"
#include "tickwise/core/error.hpp"

namespace tickwise {

/// Throws an InputError with the formatted message.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(formatted(message, std::forward<Arguments>(arguments)...));
}

inline void require_positive(double value, std::string_view what) {
  if (!std::isfinite(value) || value <= 0) {
    refuse("{} must be positive and finite, got {}", what, value);
  }
}

inline void require_at_least(double value, double least, std::string_view what) {
  if (!std::isfinite(value) || value < least) {
    refuse("{} must be finite and at least {}, got {}", what, least, value);
  }
}

inline void require_between(std::int64_t value, std::int64_t least, std::int64_t most,
                            std::string_view what) {
  if (value < least || value > most) {
    refuse("{} must be from {} to {}, got {}", what, least, most, value);
  }
}

inline void require_samples(std::span<const double> values, std::string_view what) {
  if (values.empty()) {
    refuse("{}: there must be at least one value", what);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i]) || values[i] < 0 || values[i] >= 1e150) {
      refuse("{}: value {} must be from 0 to 1e150, got {}", what, i + 1, values[i]);
    }
  }
}

}  // namespace tickwise
