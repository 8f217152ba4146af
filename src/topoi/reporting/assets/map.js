// The map of topics. Python gives the positions; here they are nudged until no label overlaps.
import { address } from "./address.js";
import { nameOf } from "./choices.js";
import { summary } from "./data.js";
import { h, percent, svg } from "./dom.js";
import { colourOf, numbered, whenSized } from "./widgets.js";

const LINE_HEIGHT = 13;
const LINE_WIDTH = 98;
const LABELLED_AREA = 0.56; // of the map; past it, the smaller topics go unlabelled

function wrapped(name, widthOf) {
  const lines = [""];
  for (const word of name.match(/\S{1,16}\s*/gu) ?? []) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trim()) > LINE_WIDTH) lines.push("");
    lines[lines.length - 1] += word;
  }
  if (lines.length > 3) lines[2] = `${lines[2].trim()}…`;
  return lines.slice(0, 3).map((line) => line.trim());
}

/** Move `box` along a spiral to the nearest free place, and say whether there was one. */
function settle(box, placed, width, height) {
  const { x, y } = box;
  for (let step = 0; step < 4000; step++) {
    box.x = x + 5 * Math.sqrt(step) * Math.cos(2.4 * step);
    box.y = y + 5 * Math.sqrt(step) * Math.sin(2.4 * step);
    const clear = (other) =>
      Math.abs(other.x - box.x) >= other.rx + box.rx ||
      Math.abs(other.y - box.y) >= other.ry + box.ry;
    const inside =
      box.x >= box.rx && box.x <= width - box.rx && box.y >= box.ry && box.y <= height - box.ry;
    if (inside && placed.every(clear)) return true;
  }
  Object.assign(box, { x, y });
  return false;
}

function arranged(width, height) {
  const context = document.createElement("canvas").getContext("2d");
  context.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (text) => context.measureText(text).width;
  const placed = [];
  let room = width * height * (LABELLED_AREA - Math.min(0.25, summary.topics.length / 1000));
  for (const [topic, { share, x, y }] of summary.topics.entries()) {
    const radius = Math.max(3, Math.min(46, Math.sqrt((0.075 * share * width * height) / Math.PI)));
    const boxOf = (lines) => ({
      topic,
      radius,
      lines,
      x: 50 + x * (width - 100),
      y: 40 + y * (height - 80),
      rx: Math.max(radius + 1, ...lines.map((line) => widthOf(line) / 2 + 4)),
      ry: radius + 1 + (lines.length && 2 + (lines.length * LINE_HEIGHT) / 2),
    });
    const lines = wrapped(nameOf(topic), widthOf);
    const [full, bare] = [boxOf(lines), boxOf([])];
    room -= 4 * full.rx * full.ry;
    const shorter = lines.length > 1 ? [boxOf([`${lines[0].replace(/ &$/, "")}…`])] : [];
    const tries = room < 0 ? [bare] : [full, ...shorter, bare];
    placed.push(tries.find((box) => settle(box, placed, width, height)) ?? bare);
  }
  return placed;
}

function drawn({ topic, radius, lines, x, y, ry }) {
  const cy = y - ry + 1 + radius;
  return svg(
    "a",
    // The list beside the map has the same links, so the keyboard skips these.
    { href: address("topic", { n: topic }), tabindex: -1 },
    svg("title", {}, `${numbered(topic)}, ${percent(summary.topics[topic].share)}`),
    svg("circle", { cx: x, cy, r: radius, style: `--colour:${colourOf(topic)}` }),
    radius >= 9 && svg("text", { x, y: cy + 4, class: "number" }, topic),
    lines.map((line, row) =>
      svg("text", { x, y: cy + radius + (row + 1) * LINE_HEIGHT - 1 }, line),
    ),
  );
}

export function topicMap() {
  const box = h("div.map");
  return whenSized(box, (width) => {
    const wanted = (summary.topics.length * 13_000) / width;
    const height = Math.max(240, Math.min(wanted, width < 400 ? 1000 : 700));
    box.replaceChildren(svg("svg", { width, height }, arranged(width, height).map(drawn)));
  });
}
