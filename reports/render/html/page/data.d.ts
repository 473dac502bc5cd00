// What figures.cpp writes into the page, and the libraries that Embed.cmake puts before our script.

declare const d3: typeof import("d3-array") & typeof import("d3-hierarchy");

type Unit = "size" | "count" | "milliseconds" | "seconds";

interface TreeData {
  unit: Unit;
  labels: string[];
  /**
   * `name`, `note` and `aliases` index `labels`. A parent comes before its children, and the first node is the top.
   * `cut` is 1 for the rest of some siblings, and 2 for a part whose own parts lie too deep.
   */
  nodes: [
    parent: number,
    name: number,
    note: number,
    value: number,
    change: number | null,
    cut: 0 | 1 | 2,
    aliases: number,
  ][];
  /** For each node. Empty outside the explorer. */
  jumps: JumpData[][];
}

type JumpData = [label: string, url: string];

interface GraphData {
  nodes: { name: string; note: string; lane: number; jumps: JumpData[] }[];
  edges: [from: number, to: number][];
}

interface ProgressData {
  state: "working" | "provisional" | "done" | "gone";
  stage: string;
  share: number;
}

interface LineData {
  name: string;
  isLimit: boolean;
  /** Ascending, and never empty. */
  x: number[];
  y: number[];
}

interface ChartData {
  xTitle: string;
  xUnit: Unit;
  yUnit: Unit;
  pointsOnly: boolean;
  stacked: boolean;
  lines: LineData[];
}
