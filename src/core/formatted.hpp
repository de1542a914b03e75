#pragma once

#include <fmt/format.h>

#include <string>

namespace tickwise {

std::string formatted_from(fmt::string_view pattern, fmt::format_args arguments);

/// `fmt::format`, compiled once. Calling that directly adds three seconds to a file's build.
template <class... Arguments>
std::string formatted(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
#if FMT_VERSION < 100000
  return formatted_from(pattern, fmt::make_format_args(arguments...));
#else
  return formatted_from(pattern.get(), fmt::make_format_args(arguments...));
#endif
}

}  // namespace tickwise
