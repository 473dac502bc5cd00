/* exported partsOf, layOutParts, findParts, cutFrom */

/**
 * @typedef {object} Part
 * @property {string} id
 * @property {string} name
 * @property {string} note
 * @property {number} value
 * @property {number | null} change
 * @property {boolean} isRest
 * @property {boolean} [hasMore] Its own parts lie below the depth of the figure.
 * @property {string} [aliases]
 * @property {JumpData[]} [jumps]
 * @property {Part | null} parent
 * @property {Part[]} children
 * @property {boolean} [isBundle] It stands for its children, which are too narrow to draw.
 * @property {string} colour A class.
 * @property {Record<Measure, number>} widths Never less than those of the children together.
 */
/** @typedef {"value" | "growth"} Measure */
/** @typedef {import("d3-hierarchy").HierarchyRectangularNode<Part>} Box */

const NARROWEST_CELL_PIXELS = 4;
const BUNDLE_PIXELS = 90;
const BRANCH_COLOURS = 8;
/** The least share of a part that must be new for each shade. */
const GROWTH_SHADES = [0.001, 0.05, 0.3, 0.7];

/**
 * @param {number} value
 * @param {number} change
 */
function shadeOf(value, change) {
  const share = Math.abs(change) / Math.max(value, value - change, Number.MIN_VALUE);
  const shade = d3.bisectRight(GROWTH_SHADES, share);
  if (shade === 0) return "same";
  return change > 0 ? `grew-${shade}` : `shrank-${Math.ceil(shade / 2)}`;
}

/**
 * Without changes to show, the largest child keeps its parent's colour, so that the eye can follow a branch.
 * @param {Part[]} parts
 */
function colourParts(parts) {
  const showsChange = parts.some((part) => part.change !== null);
  const branches = new Map([[parts[0], 0]]);
  for (const part of parts) {
    const branch = branches.get(part) ?? 0;
    d3.sort(part.children, (child) => -child.value).forEach((child, rank) => branches.set(child, branch + rank));
    if (showsChange) part.colour = shadeOf(part.value, part.change ?? 0);
    else if (part.parent && !part.isRest) part.colour = `branch-${branch % BRANCH_COLOURS}`;
  }
}

/**
 * Each after its parent.
 * @param {TreeData} data
 */
function partsOf(data) {
  /** @type {Part[]} */
  const parts = [];
  for (const [above, name, note, value, change, cut, aliases] of data.nodes) {
    const parent = parts.at(above) ?? null;
    /** @type {Part} */
    const part = {
      id: String(parts.length),
      name: data.labels[name],
      note: data.labels[note],
      value,
      change,
      isRest: cut === 1,
      hasMore: cut === 2,
      aliases: data.labels[aliases],
      jumps: data.jumps[parts.length],
      parent,
      children: [],
      colour: "same",
      widths: { value: 0, growth: 0 },
    };
    parent?.children.push(part);
    parts.push(part);
  }
  for (const part of d3.reverse(parts)) {
    const total = (/** @type {(child: Part) => number} */ of) => d3.sum(part.children, of);
    const ownChange = (part.change ?? 0) - total((child) => child.change ?? 0);
    const beneath = total((child) => child.widths.value);
    part.widths.value = Math.max(part.value, beneath);
    // What shrank beside it must not hide what grew.
    part.widths.growth = Math.max(ownChange, 0) + total((child) => child.widths.growth);
  }
  colourParts(parts);
  return parts;
}

/**
 * @param {Part} parent
 * @param {Part[]} members
 * @returns {Part}
 */
function bundleOf(parent, members) {
  const total = (/** @type {(member: Part) => number} */ of) => d3.sum(members, of);
  const value = total((member) => member.value);
  const change = members.some((member) => member.change !== null) ? total((member) => member.change ?? 0) : null;
  return {
    id: `${members[0].id}-${members.length}`,
    name: `[${formatQuantity(members.length, "count")} small]`,
    note: `Zoom in to see ${members[0].name} and the others`,
    value,
    change,
    isRest: true,
    isBundle: true,
    parent,
    children: members,
    colour: shadeOf(value, change ?? 0),
    widths: { value: total((member) => member.widths.value), growth: total((member) => member.widths.growth) },
  };
}

/**
 * Widest first. Those too narrow to draw come in bundles, for a gap would pass for the parent's own size.
 * @param {Part} parent
 * @param {(part: Part) => number} pixelsOf
 */
function childrenToDraw(parent, pixelsOf) {
  const drawn = [];
  /** @type {Part[][]} */
  const bundles = [];
  let room = 0;
  for (const child of d3.sort(parent.children, (part) => -pixelsOf(part))) {
    const pixels = pixelsOf(child);
    if (pixels >= (child.isRest ? 1 : NARROWEST_CELL_PIXELS)) {
      drawn.push(child);
    } else if (pixels > 0) {
      if (room <= 0) {
        bundles.push([]);
        room = BUNDLE_PIXELS;
      }
      bundles[bundles.length - 1].push(child);
      room -= pixels;
    }
  }
  const small = bundles.map((members) => (members.length > 1 ? bundleOf(parent, members) : members[0]));
  return [...d3.sort(drawn, (part) => part.isRest), ...small.filter((part) => pixelsOf(part) >= 1)];
}

/**
 * `top` and what can be seen beneath it, by rows and from left to right. x runs from 0 to 1.
 * @param {Part} top
 * @param {Measure} measure
 * @param {number} pixels The width of `top`.
 * @returns {Box[]}
 */
function layOutParts(top, measure, pixels) {
  const pixelsOf = (/** @type {Part} */ part) => (part.widths[measure] / (top.widths[measure] || 1)) * pixels;
  const root = d3.hierarchy(top, (part) => (part.isBundle && part !== top ? null : childrenToDraw(part, pixelsOf)));
  // d3 would add up the parts' own widths, and ours include the children's already.
  root.each((node) => Object.assign(node, { value: node.data.widths[measure] }));
  return /** @type {import("d3-hierarchy").PartitionLayout<Part>} */ (d3.partition())(root).descendants();
}

/**
 * The matches, largest first, and their total, in which one beneath another does not count twice.
 * @param {Part[]} parts
 * @param {string} wanted In lower case.
 */
function findParts(parts, wanted) {
  // The page shows " -> " as an arrow, and that is what people copy.
  const plain = wanted.replaceAll("\u2192", "->");
  // A field's full name has its class's in it, and a search for the class is not one for its fields.
  const namesOf = (/** @type {Part} */ part) =>
    `${part.name}\t${part.note}\t${plain.includes(".") ? part.aliases : ""}`;
  const matches = new Set(parts.filter((part) => namesOf(part).toLowerCase().includes(plain)));
  const covered = new Set();
  let total = 0;
  for (const part of parts) {
    if (covered.has(part.parent)) {
      covered.add(part);
    } else if (matches.has(part)) {
      covered.add(part);
      total += part.value;
    }
  }
  return { matches: d3.sort(matches, (part) => -part.value), total };
}

/**
 * How much lies in parts whose names are not in the page.
 * @param {Part[]} parts
 */
function cutFrom(parts) {
  return d3.sum(parts, (part) => (part.isRest || part.hasMore ? part.value : 0));
}
