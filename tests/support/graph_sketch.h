// Builds small graphs inside tests.
#pragma once

#include <array>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/heap_graph.h"

namespace heaproot::testing {

class GraphSketch {
 public:
  /// A type whose name starts with "System." or "Microsoft." is the framework's, and one with "Lib." a library's.
  NodeId add(const std::string& type, Bytes size = 24);
  /// An empty `field` makes an array element.
  void refer(NodeId from, const std::string& field, NodeId to);
  NodeId add_under(NodeId from, const std::string& field, const std::string& type, Bytes size = 24);

  /// `name` is "Type.field".
  void add_static(const std::string& name, NodeId target);
  void add_root(RootKind kind, RootTier tier, const std::string& name, std::vector<NodeId> targets);

  /// A List<T> and its array, holding `items`.
  NodeId add_list(const std::vector<NodeId>& items);
  /// `count` objects that each own a buffer of `payload` bytes.
  std::vector<NodeId> add_items(const std::string& type, size_t count, Bytes payload = 1000);

  /// Of every type.
  void make_readonly(const std::string& field) { readonly_.insert(field); }

  HeapGraph build() const;

 private:
  struct Object {
    std::string type;
    Bytes size;
    std::vector<std::pair<std::string, NodeId>> references;
  };

  std::vector<Object> objects_;
  std::vector<Root> roots_;
  std::vector<EntryCount> counts_;
  std::set<std::string> readonly_;
};

OwnershipTree assign_graphs(size_t count, const std::function<Result<HeapGraph>(size_t)>& build, const Work& work = {});

/// With garbage, cycles, repeated edges and roots of every tier, in shapes from trees to dense graphs.
HeapGraph random_graph(std::mt19937& random, NodeId most_nodes);

enum class Shape : uint8_t {
  InterleavedShop,
  Dense,
  ScatteredChain,
  DoublyLinked,
  Ladder,
  ChainThatRefersBack,
  TreeWithParents
};
inline constexpr std::array kShapes = {Shape::InterleavedShop, Shape::Dense,  Shape::ScatteredChain,
                                       Shape::DoublyLinked,    Shape::Ladder, Shape::ChainThatRefersBack,
                                       Shape::TreeWithParents};

/// `count` objects, of eight subclasses that have the same fields. A few are garbage.
HeapGraph shaped_graph(Shape shape, NodeId count, std::mt19937& random);

}  // namespace heaproot::testing
