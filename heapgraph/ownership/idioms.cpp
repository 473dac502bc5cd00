#include "heapgraph/ownership/idioms.h"

#include <algorithm>
#include <array>

#include "heapgraph/names.h"

namespace heaproot {
namespace {

enum class Role : uint8_t { Container, Part, Entry, Leaf };

struct KnownType {
  /// Without generic arguments. A type nested in it is a part of the same family, unless it is listed itself.
  std::string_view name;
  Family family;
  Role role = Role::Container;
};

constexpr std::array kKnownTypes = {
    KnownType{"System.Collections.Generic.List", Family::List},
    KnownType{"System.Collections.ArrayList", Family::List},
    KnownType{"System.Collections.ObjectModel.Collection", Family::List},
    KnownType{"System.Collections.Immutable.ImmutableList", Family::List},
    KnownType{"System.Collections.Immutable.ImmutableList+Node", Family::List, Role::Part},
    KnownType{"System.Collections.Immutable.ImmutableArray", Family::List},
    KnownType{"System.Collections.Generic.Dictionary", Family::Dictionary},
    KnownType{"System.Collections.Generic.OrderedDictionary", Family::Dictionary},
    KnownType{"System.Collections.Generic.SortedDictionary", Family::Dictionary},
    KnownType{"System.Collections.Generic.SortedList", Family::Dictionary},
    KnownType{"System.Collections.Hashtable", Family::Dictionary},
    KnownType{"System.Collections.Concurrent.ConcurrentDictionary", Family::Dictionary},
    KnownType{"System.Collections.Concurrent.ConcurrentDictionary+Node", Family::Dictionary, Role::Entry},
    KnownType{"System.Collections.Immutable.ImmutableDictionary", Family::Dictionary},
    KnownType{"System.Collections.Immutable.ImmutableSortedDictionary", Family::Dictionary},
    KnownType{"System.Collections.Immutable.SortedInt32KeyNode", Family::Dictionary, Role::Part},
    KnownType{"System.Collections.Generic.HashSet", Family::Set},
    KnownType{"System.Collections.Generic.SortedSet", Family::Set},
    KnownType{"System.Collections.Immutable.ImmutableHashSet", Family::Set},
    KnownType{"System.Collections.Generic.Queue", Family::Queue},
    KnownType{"System.Collections.Generic.PriorityQueue", Family::Queue},
    KnownType{"System.Collections.Generic.Deque", Family::Queue},
    KnownType{"System.Collections.Queue", Family::Queue},
    KnownType{"System.Collections.Concurrent.BlockingCollection", Family::Queue},
    KnownType{"System.Collections.Concurrent.ConcurrentQueue", Family::Queue},
    KnownType{"System.Collections.Concurrent.ConcurrentQueueSegment", Family::Queue, Role::Part},
    KnownType{"System.Collections.Concurrent.SingleProducerSingleConsumerQueue", Family::Queue},
    KnownType{"System.Collections.Concurrent.ConcurrentStack+Node", Family::Collection, Role::Entry},
    KnownType{"System.Collections.Immutable.ImmutableQueue", Family::Queue},
    KnownType{"System.Collections.Immutable.ImmutableStack", Family::Collection, Role::Entry},
    KnownType{"System.Collections.Generic.LinkedList", Family::LinkedList},
    KnownType{"System.Collections.Generic.LinkedListNode", Family::LinkedList, Role::Part},
    KnownType{"System.Runtime.CompilerServices.ConditionalWeakTable", Family::Collection},
    KnownType{"System.Text.StringBuilder", Family::StringBuilder},
    KnownType{"System.IO.MemoryStream", Family::Stream},
    KnownType{"System.MulticastDelegate", Family::Delegate},
    KnownType{"Microsoft.Extensions.Caching.Memory.MemoryCache", Family::MemoryCache},
    KnownType{"Microsoft.Extensions.Caching.Memory.CacheEntry", Family::MemoryCache, Role::Leaf},
    KnownType{"System.Threading.CancellationTokenSource", Family::Cancellation},
    KnownType{"System.Threading.CancellationTokenSource+Linked1CancellationTokenSource", Family::Cancellation},
    KnownType{"System.Threading.CancellationTokenSource+Linked2CancellationTokenSource", Family::Cancellation},
    KnownType{"System.Threading.CancellationTokenSource+LinkedNCancellationTokenSource", Family::Cancellation},
    KnownType{"System.Threading.CancellationTokenSource+CallbackNode", Family::Cancellation, Role::Entry},
    KnownType{"System.Threading.TimerQueue", Family::Timers, Role::Part},
    KnownType{"System.Threading.TimerQueueTimer", Family::Timers, Role::Entry},
    KnownType{"System.Threading.Tasks.TaskCompletionSource", Family::Task},
    KnownType{"System.Threading.SemaphoreSlim", Family::Semaphore},
    KnownType{"System.Threading.SemaphoreSlim+TaskNode", Family::Semaphore, Role::Entry},
    KnownType{"System.Threading.ThreadLocal", Family::ThreadLocal},
    KnownType{"System.Threading.Channels.BlockedWriteAsyncOperation", Family::Channel, Role::Entry},
};

std::optional<Idiom> idiom_named(std::string_view name) {
  if (const auto* known = std::ranges::find(kKnownTypes, name, &KnownType::name); known != kKnownTypes.end()) {
    return Idiom{known->family, known->role != Role::Container, known->role == Role::Entry, known->role == Role::Leaf};
  }
  const size_t plus = name.find('+');
  const auto* outer = std::ranges::find(kKnownTypes, name.substr(0, plus), &KnownType::name);
  if (outer != kKnownTypes.end()) return Idiom{outer->family, true};
  if (name.starts_with("System.Collections.")) return Idiom{Family::Collection, plus != std::string_view::npos};
  if (name.starts_with("System.Threading.Channels.")) return Idiom{Family::Channel};
  if (name == "System.Threading.Tasks.Task") return Idiom{Family::Task};
  return std::nullopt;
}

struct Payload {
  /// None for the fields that collections of every family use.
  Family family;
  std::string_view field;
  std::string_view label;
};

constexpr std::array kPayloads = {
    Payload{Family::Delegate, "_target", "[handler]"},
    Payload{Family::Cancellation, "Callback", "[callback]"},
    Payload{Family::Cancellation, "CallbackState", "[callback state]"},
    Payload{Family::Cancellation, "ExecutionContext", "[captured context]"},
    Payload{Family::Timers, "_timerCallback", "[callback]"},
    Payload{Family::Timers, "_state", "[callback state]"},
    Payload{Family::Timers, "_executionContext", "[captured context]"},
    Payload{Family::Task, "m_continuationObject", "[continuation]"},
    Payload{Family::Task, "m_result", "[result]"},
    Payload{Family::Task, "m_action", "[callback]"},
    Payload{Family::Task, "m_stateObject", "[callback state]"},
    Payload{Family::Semaphore, "m_continuationObject", "[waiter]"},
    Payload{Family::Collection, "_head", "[element]"},
    Payload{Family::List, "_key", "[element]"},
    Payload{Family::Set, "Value", "[element]"},
    Payload{Family::Collection, "_value", "[element]"},
    Payload{Family::None, "key", "[key]"},
    Payload{Family::None, "_key", "[key]"},
    Payload{Family::None, "Key", "[key]"},
    Payload{Family::None, "value", "[value]"},
    Payload{Family::None, "_value", "[value]"},
    Payload{Family::None, "Value", "[value]"},
    Payload{Family::None, "val", "[value]"},
    Payload{Family::None, "item", "[element]"},
    Payload{Family::None, "Item", "[element]"},
};

}  // namespace

Idiom idiom_of(const TypeInfo& type) {
  const std::string name = without_arguments(type.name);
  if (type.is_array) {
    // An array of a container's parts belongs to that container.
    const auto element = idiom_named(std::string_view(name).substr(0, name.find('[')));
    return element && element->is_part ? Idiom{element->family, true} : Idiom{Family::Array};
  }
  auto found = idiom_named(name);
  // A base type may say more: a TreeSet is a SortedSet.
  for (const std::string& base : type.base_types) {
    if (found && found->family != Family::Collection) break;
    if (const auto inherited = idiom_named(without_arguments(base))) found = inherited;
  }
  return found.value_or(Idiom{});
}

bool is_building_block(Family family) { return family >= Family::Array && family <= Family::Collection; }

std::optional<std::string> payload_label(Family family, const Link& link) {
  const std::string path = source_field_name(link.path);
  const size_t own_field = link.in_application ? source_field_name(link.field).size() + 1 : 0;
  // What follows a payload's name is the inside of a struct.
  const auto with_rest = [&](std::string_view label, size_t position) {
    return std::string(label) + (position < path.size() ? "." + path.substr(position) : "");
  };
  if (link.kind == LinkKind::Element && family == Family::Array && link.in_application)
    return with_rest("[element]", 0);
  // The last name that means something decides: in a SortedDictionary, "Item.value" is a value.
  std::optional<std::string> label;
  std::string_view rest = std::string_view(path).substr(0, path.size() - std::min(path.size(), own_field));
  while (!rest.empty()) {
    const std::string_view name = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    // An ImmutableDictionary keeps a list of colliding entries beside the first.
    if (name == "_additionalElements") return std::nullopt;
    const auto* payload = std::ranges::find_if(kPayloads, [&](const Payload& known) {
      return known.field == name && (known.family == family || known.family == Family::None);
    });
    if (payload != kPayloads.end()) label = with_rest(payload->label, name.data() + name.size() + 1 - path.data());
  }
  if (!label && link.kind == LinkKind::Element && family == Family::Array) return with_rest("[element]", 0);
  return label;
}

}  // namespace heaproot
