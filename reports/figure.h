// Pictures as data, for the formats that can draw. A report must be whole without them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "reports/jump.h"

namespace heaproot {

enum class Unit : uint8_t { Size, Count, Milliseconds, Seconds };

/// Parts within parts, for an icicle or a flame graph. Keep it to some thousands of nodes.
struct TreeFigure {
  struct Node {
    /// An earlier node. The first is the top, and its own parent.
    uint32_t parent = 0;
    std::string name;
    /// With all beneath it.
    double value = 0;
    /// Since the first snapshot. It decides the colour.
    std::optional<double> change;
    std::string note;
    /// If it stands for siblings that were left out, how many.
    uint64_t rest_of = 0;
    /// Whether it has parts that lie below the figure's depth.
    bool has_more = false;
    /// Other names by which a search finds it.
    std::string aliases;
    Jumps jumps;
  };

  std::string title;
  Unit unit = Unit::Size;
  std::vector<Node> nodes;
};

struct ChartFigure {
  struct Line {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
    /// Whether it is what the others must stay under.
    bool is_limit = false;
  };

  std::string title;
  std::string x_title;
  Unit x_unit = Unit::Count;
  Unit y_unit = Unit::Size;
  /// Separate events rather than a quantity over time.
  bool points_only = false;
  std::vector<Line> lines;
  /// Parts of a whole, drawn as one bar at each x. The lines then have the same few x.
  bool stacked = false;
};

/// Paths that start at roots, with the steps that they share drawn once. It has no cycles.
struct GraphFigure {
  struct Node {
    std::string name;
    std::string note;
    /// The first path that has it.
    uint32_t lane = 0;
    Jumps jumps;
  };

  std::string title;
  std::vector<Node> nodes;
  std::set<std::pair<uint32_t, uint32_t>> edges;
};

/// Things that took time, each from its own start and all to one scale.
struct TimelineFigure {
  struct Span {
    /// An index of `kinds`.
    size_t kind = 0;
    /// It starts where the one before ends.
    double end_ms = 0;
  };
  struct Lane {
    std::string name;
    std::vector<Span> spans;
  };

  std::string title;
  /// At most eight.
  std::vector<std::string> kinds;
  std::vector<Lane> lanes;
};

using Figure = std::variant<TreeFigure, ChartFigure, GraphFigure, TimelineFigure>;

}  // namespace heaproot
