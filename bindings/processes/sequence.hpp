#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "processes/names.hpp"

namespace tickwise::bindings {

/// A queue, or a store's items, in a Python list that a model may read, change or replace.
///
/// Taking from the front of a list moves all the rest. So while nobody else holds the list, taken
/// entries stay at its front as blanks, and leave in one go.
class Sequence {
 public:
  /// Any mutable sequence will do. Types other than ours are used through their own methods.
  void assign(py::handle sequence) {
    is_sorted_ = py::type::handle_of(sequence).is(imports().sorted_queue);
    is_list_ = is_sorted_ || PyList_CheckExact(sequence.ptr());
    blanks_ = 0;
    object_ = borrow(sequence);
  }

  /// The sequence itself, without blanks.
  py::object lend() {
    if (!object_) {
      assign(py::list());
    }
    if (blanks_ > 0) {
      checked(PyList_SetSlice(object_.ptr(), 0, std::exchange(blanks_, 0), nullptr));
    }
    return object_;
  }

  [[nodiscard]] bool is_shared() const { return object_ && object_.ref_count() > 1; }
  /// Whether adding an entry does nothing else that a model could observe.
  [[nodiscard]] bool is_plain() const {
    return is_list_ && object_ && (!is_sorted_ || object_.attr(imports().names.maxlen).is_none());
  }
  py::object& reference() { return object_; }

  [[nodiscard]] std::size_t size() const {
    if (!object_) {
      return 0;
    }
    return is_list_ ? static_cast<std::size_t>(
                          std::max<Py_ssize_t>(PyList_GET_SIZE(object_.ptr()) - blanks_, 0))
                    : py::len(object_);
  }

  py::object operator[](std::size_t position) const {
    const auto index = static_cast<Py_ssize_t>(position);
    if (is_list_ && position < size()) [[likely]] {
      return borrow(PyList_GET_ITEM(object_.ptr(), blanks_ + index));
    }
    return own(PySequence_GetItem(borrow(object_).ptr(), blanks_ + index));
  }

  void push_back(py::handle entry) {
    if (is_list_ && object_) [[likely]] {
      checked(PyList_Append(object_.ptr(), entry.ptr()));
    } else {
      call_method(lend(), imports().names.append, entry);
    }
  }

  /// In a `SortedQueue`, after the entries whose key is not greater. Otherwise at the back.
  template <class Less>
  void insert(py::handle entry, Less less) {
    if (!is_plain()) [[unlikely]] {
      call_method(lend(), imports().names.append, entry);
      return;
    }
    std::size_t high = size();
    if (!is_sorted_ || high == 0 || !less(entry, (*this)[high - 1])) {
      push_back(entry);
      return;
    }
    std::size_t low = 0;
    for (--high; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (less(entry, (*this)[middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    checked(PyList_Insert(object_.ptr(), blanks_ + static_cast<Py_ssize_t>(low), entry.ptr()));
  }

  py::object take(std::size_t position) {
    py::object entry = (*this)[position];
    const Py_ssize_t index = blanks_ + static_cast<Py_ssize_t>(position);
    if (!is_list_ || is_shared() || position > size() / 2) {
      checked(PySequence_DelItem(borrow(object_).ptr(), index));
      return entry;
    }
    PyObject** const cells = PySequence_Fast_ITEMS(object_.ptr());
    entry.dec_ref();  // the list's reference
    std::move_backward(cells + blanks_, cells + index, cells + index + 1);
    cells[blanks_++] = Py_NewRef(Py_None);
    constexpr Py_ssize_t kFewBlanks = 32;
    if (blanks_ > kFewBlanks && std::cmp_greater(blanks_, size())) {
      lend();
    }
    return entry;
  }

  /// Removes that very object, and returns whether it was there.
  bool discard(py::handle entry) {
    const std::size_t count = size();
    std::size_t position = 0;
    if (is_list_ && count > 0) {
      PyObject** const cells = PySequence_Fast_ITEMS(object_.ptr()) + blanks_;
      position =
          cells[count - 1] == entry.ptr()
              ? count - 1
              : static_cast<std::size_t>(std::find(cells, cells + count, entry.ptr()) - cells);
    }
    while (position < count && !(*this)[position].is(entry)) {
      ++position;
    }
    if (position < count) {
      take(position);
    }
    return position < count;
  }

 private:
  py::object object_;
  Py_ssize_t blanks_ = 0;
  bool is_list_ = false;
  bool is_sorted_ = false;
};

}  // namespace tickwise::bindings
