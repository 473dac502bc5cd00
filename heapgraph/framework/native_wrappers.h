// What is known of the types that wrap native memory, and of the libraries that generate code.
#pragma once

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// The field in which, by convention, a type notes that it was disposed. May be null.
const ValueField* disposed_flag(const TypeInfo& type);

/// The field whose lowest bit says that the object's pointers are stale: that one, or a SafeHandle's state.
const ValueField* closed_flag(const TypeInfo& type);

/// Whether its pointers lead to the runtime's own structures, which outlive it: a type, a delegate, a thread.
bool points_into_runtime(const TypeInfo& type);

/// What a developer creates and must dispose, for the private handle of a library. Empty if unknown.
std::string_view public_wrapper_of(std::string_view handle_type);

/// The most that one object of the type holds while its library's cache fills up, by default. 0 if it has no such
/// cache.
Bytes native_cache_size(std::string_view type);

struct CodeMaker {
  /// A glob on the name of an assembly, or the name of a type of which there is one for each generated method.
  std::string_view pattern;
  std::string_view name;
  std::string_view advice;
};

inline constexpr std::string_view kDynamicMethods = "dynamic methods";

/// Null if unknown.
const CodeMaker* maker_of_assembly(std::string_view assembly);
const CodeMaker* maker_of_method(std::string_view type);
/// By `CodeMaker::name`. An unknown maker gets general advice.
std::string_view advice_for_maker(std::string_view name);

}  // namespace heaproot
