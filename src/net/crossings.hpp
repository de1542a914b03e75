#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tickwise::net {

/// A sparse square matrix of counts that can be read by row and by column: how often the flows that
/// one resource holds back cross each other resource.
class Crossings {
 public:
  struct Entry {
    std::uint32_t other;  ///< the column of a row's entry, or the row of a column's
    std::uint32_t count;
    std::uint32_t mirror;  ///< its position in the other list
  };

  void resize(std::size_t resources) { lines_.resize(resources); }

  /// The resources that the flows of `holder` cross.
  [[nodiscard]] std::span<const Entry> crossed_by(std::uint32_t holder) const {
    return lines_[holder].row;
  }
  /// The holders of the flows that cross `resource`.
  [[nodiscard]] std::span<const Entry> holders_at(std::uint32_t resource) const {
    return lines_[resource].column;
  }

  void add(std::uint32_t holder, std::uint32_t resource, std::uint32_t count = 1) {
    List& row = lines_[holder].row;
    List& column = lines_[resource].column;
    if (Entry* const entry = find(holder, resource)) {
      column[entry->mirror].count = entry->count += count;
    } else {
      row.push_back({resource, count, static_cast<std::uint32_t>(column.size())});
      column.push_back({holder, count, static_cast<std::uint32_t>(row.size() - 1)});
    }
  }

  void remove(std::uint32_t holder, std::uint32_t resource, std::uint32_t count = 1) {
    List& row = lines_[holder].row;
    List& column = lines_[resource].column;
    Entry& entry = *find(holder, resource);
    Entry& mirror = column[entry.mirror];
    if (entry.count > count) {
      mirror.count = entry.count -= count;
      return;
    }
    // The last of each list fills the gap. If it is the entry itself, these change nothing.
    const std::uint32_t in_row = mirror.mirror;
    const std::uint32_t in_column = entry.mirror;
    const Entry last_of_row = row.back();
    const Entry last_of_column = column.back();
    lines_[last_of_row.other].column[last_of_row.mirror].mirror = in_row;
    lines_[last_of_column.other].row[last_of_column.mirror].mirror = in_column;
    entry = last_of_row;
    mirror = last_of_column;
    row.pop_back();
    column.pop_back();
  }

 private:
  using List = std::vector<Entry>;
  struct Line {
    List row;
    List column;
  };

  /// The entry in the row, or null. It searches the shorter list.
  Entry* find(std::uint32_t holder, std::uint32_t resource) {
    List& row = lines_[holder].row;
    const List& column = lines_[resource].column;
    if (row.size() < column.size()) {
      for (Entry& entry : row) {
        if (entry.other == resource) {
          return &entry;
        }
      }
      return nullptr;
    }
    for (const Entry& entry : column) {
      if (entry.other == holder) {
        return &row[entry.mirror];
      }
    }
    return nullptr;
  }

  std::vector<Line> lines_;
};

}  // namespace tickwise::net
