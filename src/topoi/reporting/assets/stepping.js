// Moving through a long document: from match to match, or between a topic's passages.
import { address } from "./address.js";
import { nameOf } from "./choices.js";
import { counted, h, number } from "./dom.js";
import { charactersBefore, crowding } from "./marking.js";

const STRETCH = 400; // characters
const LEAST_APART = 1200;
const LEAST_DENSITY = 0.55; // against the document's densest stretch

/** The starts of the stretches that are richest in a topic's words, in order. */
function passagesOn(marks, topic) {
  const own = marks.filter((mark) => String(mark.topic) === topic);
  const counts = crowding(own, STRETCH);
  const enough = LEAST_DENSITY * counts.reduce((most, count) => Math.max(most, count), 0);
  const starts = [];
  for (const [place, { start }] of own.entries()) {
    const apart = !starts.length || start - starts.at(-1) >= LEAST_APART;
    if (apart && counts[place] >= enough) starts.push(start);
  }
  return starts;
}

/** Where the reader is among the matches or passages, with buttons to the next and the last. */
export function stepper({ text, marks }, hits, target, parameters) {
  const [noun, plural, slack] = hits.length
    ? ["match", "matches", 0]
    : ["passage", "passages", STRETCH];
  const stops = hits.length
    ? [...new Set(hits.map(({ start }) => start))]
    : passagesOn(marks, parameters.topic);
  if (stops.length < 2) return hits.length > 0 && h("span.meta", counted(1, noun));
  const here = stops.findIndex((stop) => Math.abs(stop - target) <= slack);
  const button = (word, stop) => {
    // The address is replaced, so that Back leaves the document in one step.
    const onclick = () =>
      location.replace(
        address("document", { ...parameters, part: null, at: charactersBefore(text, stop) }),
      );
    return h("button", { id: `step-${word}`, type: "button", onclick }, `${word} ${noun}`);
  };
  const total = number(stops.length);
  return h(
    "div.stepper",
    h(
      "span.meta",
      { role: "status" },
      here < 0 ? `${total} ${plural}` : `${number(here + 1)} of ${total} ${plural}`,
      !hits.length && [" on ", h("bdi", nameOf(Number(parameters.topic)))],
    ),
    button("Previous", stops.findLast((stop) => stop < target - slack) ?? stops.at(-1)),
    button("Next", stops.find((stop) => stop > target + slack) ?? stops[0]),
  );
}
