#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <vector>

#include "collectives/packed_schedule.hpp"
#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/collectives/goal.hpp"

namespace tickwise::collectives {
namespace {

bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }
bool is_mark(char c) { return c == ':' || c == '{' || c == '}'; }

/// `keyword` is in lower case, and `word` in any.
bool is(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char a, char b) {
    return (a >= 'A' && a <= 'Z' ? a - 'A' + 'a' : a) == b;
  });
}

/// The words and marks of a text, without its comments. At the end they are empty.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text) { take(); }

  [[nodiscard]] std::string_view peek() const { return next_; }

  std::string_view take() {
    const std::string_view taken = next_;
    last_ = taken.empty() ? last_ : taken;
    skip_comments();
    std::size_t end = at_ + (at_ < text_.size() ? 1 : 0);
    while (end < text_.size() && !is_mark(text_[at_]) && !is_mark(text_[end]) &&
           !is_space(text_[end]) && text_[end] != '/' && text_[end] != '#') {
      ++end;
    }
    next_ = text_.substr(at_, end - at_);
    at_ = end;
    return taken;
  }

  bool take_if(std::string_view keyword) { return is(next_, keyword) && !take().empty(); }

  void expect(std::string_view keyword) {
    if (!take_if(keyword)) {
      fail_to_find(formatted(R"("{}")", keyword), next_);
    }
  }

  /// `word` is one that was taken from this text.
  template <class... Arguments>
  [[noreturn]] void fail(std::string_view word, fmt::format_string<Arguments...> message,
                         Arguments&&... arguments) const {
    const auto before = text_.substr(0, static_cast<std::size_t>(word.data() - text_.data()));
    refuse("line {}: {}", 1 + std::ranges::count(before, '\n'),
           formatted(message, std::forward<Arguments>(arguments)...));
  }

  [[noreturn]] void fail_to_find(std::string_view wanted, std::string_view found) const {
    if (found.empty()) {
      fail(last_.empty() ? found : last_, "expected {}, but the text ends", wanted);
    }
    fail(found, R"(expected {}, got "{:.40}")", wanted, found);
  }

 private:
  void skip_comments() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      if (is_space(rest[0])) {
        ++at_;
      } else if (rest[0] == '#' || rest.starts_with("//")) {
        at_ += std::min(rest.find('\n'), rest.size());
      } else if (rest.starts_with("/*")) {
        if (rest.find("*/", 2) == std::string_view::npos) {
          fail(rest, "this comment is never closed");
        }
        at_ += rest.find("*/", 2) + 2;
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string_view next_ = text_.substr(0, 0);
  std::string_view last_;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : words_(text) {}

  std::shared_ptr<const Schedule> read(const GoalOptions& options) {
    while (!words_.take_if("num_ranks")) {  // anything before it is a title
      if (words_.peek().empty() || words_.peek() == "{") {
        refuse(R"(it does not begin with "num_ranks", so it is not GOAL text)");
      }
      words_.take();
    }
    ranks_ = static_cast<std::uint32_t>(whole(words_.take(), 1, kMaxRanks, "a number of ranks"));
    const auto schedule = std::make_shared<PackedSchedule>(ranks_);
    std::vector<bool> seen(ranks_);
    while (!words_.peek().empty()) {
      words_.expect("rank");
      const std::string_view word = words_.take();
      const auto rank = static_cast<std::uint32_t>(whole(word, 0, ranks_ - 1, "a rank"));
      if (seen[rank]) {
        words_.fail(word, "rank {} has a block already", rank);
      }
      seen[rank] = true;
      if (const auto step = schedule->set(rank, read_block())) {
        const auto label = std::ranges::find(labels_, *step, &Labels::value_type::second);
        words_.fail(label->first, R"(step "{:.40}" depends on itself)", label->first);
      }
      options.after_each_rank();
    }
    return schedule;
  }

 private:
  using Labels = std::unordered_map<std::string_view, std::uint32_t>;

  struct Dependency {
    std::string_view later;
    std::string_view earlier;
    bool on_beginning;
  };

  StepGraph read_block() {
    words_.expect("{");
    StepGraph graph;
    labels_ = Labels();  // clearing would keep the largest table so far, and wipe it every time
    dependencies_.clear();
    while (!words_.take_if("}")) {
      const std::string_view word = words_.take();
      if (words_.take_if(":")) {
        if (!labels_.emplace(word, graph.add(read_step(words_.take()))).second) {
          words_.fail(word, R"(the label "{:.40}" is used twice in one rank)", word);
        }
      } else if (const bool early = words_.take_if("irequires");
                 early || words_.take_if("requires")) {
        dependencies_.push_back({word, words_.take(), early});
      } else {
        graph.add(read_step(word));
      }
    }
    for (const auto& [later, earlier, on_beginning] : dependencies_) {
      graph.add(StepGraph::Edge{step_labelled(earlier), step_labelled(later), on_beginning});
    }
    return graph;
  }

  StepGraph::Node read_step(std::string_view verb) {
    StepGraph::Node node;
    if (is(verb, "calc")) {
      node.time = nanoseconds(words_.take());
    } else if (const bool sends = is(verb, "send"); sends || is(verb, "recv")) {
      node.kind = sends ? Step::Kind::send : Step::Kind::receive;
      node.size = read_size();
      words_.expect(sends ? "to" : "from");
      node.peer = read_number_or_any(!sends, ranks_ - 1, "a rank");
    } else {
      words_.fail_to_find(R"(send, recv, calc, a dependency or "}")", verb);
    }
    for (;;) {
      if (node.kind != Step::Kind::compute && words_.take_if("tag")) {
        node.tag = read_number_or_any(node.kind == Step::Kind::receive, kAny - 1, "a tag");
      } else if (words_.take_if("cpu")) {
        node.cpu = static_cast<std::uint8_t>(whole(words_.take(), 0, 255, "a CPU"));
      } else if (words_.take_if("nic")) {
        node.nic = static_cast<std::uint8_t>(whole(words_.take(), 0, 255, "a NIC"));
      } else {
        return node;
      }
    }
  }

  std::uint64_t read_size() {
    std::string_view word = words_.take();
    if (word.size() > 1 && is(word.substr(word.size() - 1), "b") && word[word.size() - 2] <= '9') {
      word.remove_suffix(1);
    } else {
      words_.take_if("b");
    }
    return whole(word, 0, std::uint64_t{1} << 53U, "a size in bytes");
  }

  std::uint32_t read_number_or_any(bool may_be_any, std::uint32_t most, std::string_view what) {
    const std::string_view word = words_.take();
    return may_be_any && (word == "-1" || word == "4294967295")
               ? kAny
               : static_cast<std::uint32_t>(whole(word, 0, most, what));
  }

  [[nodiscard]] std::uint64_t whole(std::string_view word, std::uint64_t least, std::uint64_t most,
                                    std::string_view what) const {
    std::uint64_t number = 0;
    const auto [end, status] = std::from_chars(word.begin(), word.end(), number);
    if (status != std::errc{} || end != word.end() || number < least || number > most) {
      words_.fail_to_find(formatted("{} from {} to {}", what, least, most), word);
    }
    return number;
  }

  [[nodiscard]] Duration nanoseconds(std::string_view word) const {
    double number = 0;
    const auto [end, status] = std::from_chars(word.begin(), word.end(), number);
    if (status != std::errc{} || end != word.end() || !std::isfinite(number) || number < 0) {
      words_.fail_to_find("a number of nanoseconds", word);
    }
    return {number / 1e9};
  }

  [[nodiscard]] std::uint32_t step_labelled(std::string_view label) const {
    const auto found = labels_.find(label);
    if (found == labels_.end()) {
      words_.fail(label, R"(this rank has no step "{:.40}")", label);
    }
    return found->second;
  }

  Words words_;
  std::uint32_t ranks_ = 0;
  Labels labels_;
  std::vector<Dependency> dependencies_;
};

}  // namespace

std::shared_ptr<const Schedule> parse_goal(std::string_view text, const GoalOptions& options) {
  return Reader(text).read(options);
}

}  // namespace tickwise::collectives
