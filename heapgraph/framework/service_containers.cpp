#include "heapgraph/framework/service_containers.h"

#include <algorithm>
#include <set>

#include "heapgraph/framework/containers.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// Names of fields as in the source. `kContents` stands for all that a collection holds.
using FieldRoute = std::vector<std::string_view>;
constexpr std::string_view kContents = "[]";

struct ServiceContainer {
  std::string_view type;
  /// From an object of that type.
  FieldRoute to_root_scope;
  std::vector<FieldRoute> to_singletons;
  std::string_view scope_type;
  std::vector<std::string_view> scope_fields;
};

const std::vector<ServiceContainer>& service_containers() {
  static const std::vector<ServiceContainer> kRows = {
      {"Microsoft.Extensions.DependencyInjection.ServiceProvider",
       {"Root"},
       {{"CallSiteFactory", "_callSiteCache", kContents, "Value"},
        {"CallSiteFactory", "_callSiteCache", kContents, "_defaultValue"},
        {"Root", "ResolvedServices", kContents}},
       "Microsoft.Extensions.DependencyInjection.ServiceLookup.ServiceProviderEngineScope",
       {"ResolvedServices", "_disposables"}},
      {"Autofac.Core.Container",
       {"_rootLifetimeScope"},
       {{"_rootLifetimeScope", "_sharedInstances", kContents},
        {"_rootLifetimeScope", "_sharedQualifiedInstances", kContents}},
       "Autofac.Core.Lifetime.LifetimeScope",
       {"_sharedInstances", "_sharedQualifiedInstances"}},
  };
  return kRows;
}

/// A container with one of these singletons is a library's own. It has a second MemoryCache, a second logger factory
/// and so on, which must not be taken for the application's.
constexpr std::array<std::string_view, 2> kMarksOfPrivateContainers = {
    "Microsoft.EntityFrameworkCore.Internal.SingletonOptionsInitializer",
    // Each SignalR client has one.
    "Microsoft.AspNetCore.Http.Connections.Client.HttpConnectionFactory"};

class SingletonFinder {
 public:
  explicit SingletonFinder(const HeapGraph& graph) : graph_(graph), kinds_(graph.types.size()) {}

  void add_container(const ServiceContainer& known, NodeId container) {
    std::set<NodeId> services;
    for (const FieldRoute& route : known.to_singletons) services.merge(follow(container, route));
    const auto is_mark = [&](NodeId node) {
      return std::ranges::count(kMarksOfPrivateContainers, graph_.type_of(node).name) > 0;
    };
    if (std::ranges::any_of(services, is_mark)) return;
    containers_ += graph_.count_of(container);
    // An array is the answer to a request for all services of a type, each of which is listed by itself too.
    for (const NodeId service : services) {
      if (!graph_.type_of(service).is_array) roles_.try_emplace(service, StepRole::Singleton);
    }
    roles_[container] = StepRole::RootScope;
    for (const NodeId scope : follow(container, known.to_root_scope)) roles_[scope] = StepRole::RootScope;
  }

  Singletons finish() const {
    Singletons found{.containers = containers_};
    for (const auto& [node, role] : roles_) found.services.push_back({node, role});
    return found;
  }

 private:
  std::set<NodeId> follow(NodeId start, const FieldRoute& route) {
    std::set<NodeId> reached = {start};
    for (const std::string_view field : route) {
      std::set<NodeId> next;
      for (const NodeId node : reached) field == kContents ? add_values(node, next) : add_targets(node, field, next);
      reached = std::move(next);
    }
    return reached;
  }

  void add_targets(NodeId node, std::string_view field, std::set<NodeId>& targets) const {
    for (EdgeId edge = graph_.first_edge[node]; edge < graph_.first_edge[node + 1]; ++edge) {
      if (source_field_name(graph_.link_of(node, edge).path) == field) targets.insert(graph_.targets[edge]);
    }
  }

  void add_values(NodeId dictionary, std::set<NodeId>& values) {
    std::set<NodeId> parts = {dictionary};
    for (std::vector<NodeId> pending = {dictionary}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      for (EdgeId edge = graph_.first_edge[node]; edge < graph_.first_edge[node + 1]; ++edge) {
        const NodeId target = graph_.targets[edge];
        if (const auto step = content_step(Family::Dictionary, graph_.link_of(node, edge))) {
          if (step->role == StepRole::Value) values.insert(target);
        } else if (kind_of(target).is_part && parts.insert(target).second) {
          pending.push_back(target);
        }
      }
    }
  }

  ContainerKind kind_of(NodeId node) {
    std::optional<ContainerKind>& kind = kinds_[graph_.node_types[node]];
    return kind ? *kind : kind.emplace(container_kind_of(graph_.type_of(node)));
  }

  const HeapGraph& graph_;
  std::vector<std::optional<ContainerKind>> kinds_;
  std::map<NodeId, StepRole> roles_;
  uint64_t containers_ = 0;
};

/// Those of `wanted` that are alive. Breadth first, since containers lie near the roots, and the search ends once all
/// are found.
std::vector<NodeId> live_among(const HeapGraph& graph, std::vector<NodeId> wanted) {
  Bitset seen(graph.node_count());
  std::vector<NodeId> level;
  const auto reach = [&](std::span<const NodeId> nodes) {
    std::ranges::copy_if(nodes, std::back_inserter(level), [&](NodeId node) { return seen.insert(node); });
  };
  for (const Root& root : graph.roots) reach(root.targets);
  const auto is_seen = [&](NodeId node) { return seen.test(node); };
  for (auto missing = wanted.begin(); !level.empty();) {
    missing = std::find_if_not(missing, wanted.end(), is_seen);
    if (missing == wanted.end()) break;
    for (const NodeId node : std::exchange(level, {})) reach(graph.references(node));
  }
  std::erase_if(wanted, std::not_fn(is_seen));
  return wanted;
}

}  // namespace

Singletons find_singletons(const HeapGraph& graph) {
  std::vector<const ServiceContainer*> row_of_type(graph.types.size());
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    const auto row = std::ranges::find(service_containers(), graph.types[type].name, &ServiceContainer::type);
    if (row != service_containers().end()) row_of_type[type] = &*row;
  }
  if (std::ranges::count(row_of_type, nullptr) == std::ssize(row_of_type)) return {};

  std::vector<NodeId> containers;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (row_of_type[graph.node_types[node]] != nullptr) containers.push_back(node);
  }
  SingletonFinder finder(graph);
  for (const NodeId container : live_among(graph, std::move(containers)))
    finder.add_container(*row_of_type[graph.node_types[container]], container);
  return finder.finish();
}

bool holds_scoped_services(const FieldName& field) {
  return std::ranges::any_of(service_containers(), [&](const ServiceContainer& row) {
    return row.scope_type == field.declaring_type && std::ranges::count(row.scope_fields, field.name) > 0;
  });
}

}  // namespace heaproot
