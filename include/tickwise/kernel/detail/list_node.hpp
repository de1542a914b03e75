#pragma once

namespace tickwise::detail {

/// A link of a circular list whose members are owned elsewhere. One node serves as the list itself.
/// A member leaves when it is destroyed.
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() {
    if (is_linked()) {
      unlink();
    }
  }

  [[nodiscard]] bool is_linked() const { return next_ != this; }
  [[nodiscard]] ListNode& next() const { return *next_; }
  [[nodiscard]] ListNode& previous() const { return *previous_; }

  /// Before the list's own node means last.
  void link_before(ListNode& other) {
    next_ = &other;
    previous_ = other.previous_;
    previous_->next_ = other.previous_ = this;
  }

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    next_ = previous_ = this;
  }

 private:
  ListNode* next_ = this;
  ListNode* previous_ = this;
};

}  // namespace tickwise::detail
