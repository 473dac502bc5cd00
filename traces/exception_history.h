// Counts the exceptions that one process threw, by type and stack. One that is thrown again, as by `await`, counts
// again.
#pragma once

#include "traces/allocation_samples.h"

namespace heaproot::traces {

class ExceptionHistory {
 public:
  struct Type {
    StackWeights stacks;
    std::string first_message;
  };

  static bool wants(const EventType& type) {
    return type.meaning == Meaning::ExceptionThrown || StackTable::names_code(type);
  }
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return count_; }

  /// By the type's name, in the events' spelling.
  const std::map<std::string, Type>& types() const { return types_; }
  const StackTable& stack_table() const { return table_; }

 private:
  StackTable table_;
  std::map<std::string, Type> types_;
  uint64_t count_ = 0;
};

}  // namespace heaproot::traces
