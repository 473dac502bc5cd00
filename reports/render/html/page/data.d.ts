// What figures.cpp writes into the page, and the libraries that Embed.cmake puts before our script.

declare const d3: typeof import("d3-array") & typeof import("d3-hierarchy");

type Unit = "size" | "count" | "milliseconds" | "seconds";

interface TreeData {
  unit: Unit;
  labels: string[];
  /** `name` and `note` index `labels`. A parent comes before its children, and the first node is the top. */
  nodes: [parent: number, name: number, note: number, value: number, change: number | null, isRest: 0 | 1][];
}

interface LineData {
  name: string;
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
