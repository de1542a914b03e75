#include "tickwise/net/matcher.hpp"

namespace tickwise::net {

std::optional<Matcher::Number> Matcher::arrive(HostId host, Tag tag, Number message) {
  auto oldest = receives_.end();
  for (const std::optional<Tag> wanted : {std::optional(tag), std::optional<Tag>()}) {
    const auto first = receives_.lower_bound({host, wanted, 0});
    if (first != receives_.end() && *first == Key{host, wanted, std::get<Number>(*first)} &&
        (oldest == receives_.end() || std::get<Number>(*first) < std::get<Number>(*oldest))) {
      oldest = first;
    }
  }
  if (oldest != receives_.end()) {
    return std::get<Number>(receives_.extract(oldest).value());
  }
  messages_.insert({{{host, tag, message}, tag}, {{host, std::nullopt, message}, tag}});
  return std::nullopt;
}

std::optional<Matcher::Number> Matcher::post(HostId host, std::optional<Tag> tag, Number receive) {
  const auto first = messages_.lower_bound({host, tag, 0});
  if (first == messages_.end() || first->first != Key{host, tag, std::get<Number>(first->first)}) {
    receives_.emplace(host, tag, receive);
    return std::nullopt;
  }
  const Number message = std::get<Number>(first->first);
  messages_.erase({host, first->second, message});
  messages_.erase({host, std::nullopt, message});
  return message;
}

void Matcher::cancel(HostId host, std::optional<Tag> tag, Number receive) {
  receives_.erase({host, tag, receive});
}

}  // namespace tickwise::net
