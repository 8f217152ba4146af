// Verbatim text as elements: words coloured by topic, boilerplate dimmed, search hits marked.
import { h } from "./dom.js";

/** The text from `start` to `end`. `wrap(topic, text)` dresses each mark; hits lie over marks. */
export function marked({ text, marks }, start, end, hits, wrap) {
  const overlapping = (spans) => spans.filter((span) => span.end > start && span.start < end);
  const [ownMarks, ownHits] = [overlapping(marks), overlapping(hits)];
  const edges = [...ownMarks, ...ownHits].flatMap((span) => [span.start, span.end]);
  const cuts = [...new Set([start, end, ...edges.filter((at) => at > start && at < end)])];
  cuts.sort((one, other) => one - other);
  let [mark, hit] = [0, 0];
  return cuts.slice(0, -1).map((at, place) => {
    while (ownMarks[mark]?.end <= at) mark++;
    while (ownHits[hit]?.end <= at) hit++;
    const piece = text.slice(at, cuts[place + 1]).replaceAll("\f", "\n");
    if (ownHits[hit]?.start <= at) return h("mark", piece);
    if (!(ownMarks[mark]?.start <= at)) return piece;
    const { topic } = ownMarks[mark];
    if (topic >= 0) return wrap(topic, piece);
    return h("span.boilerplate", { title: "Boilerplate: left out of the topics" }, piece);
  });
}

/** The hits that do not begin in boilerplate. */
export function outsideBoilerplate(hits, marks) {
  const hidden = marks.filter(({ topic }) => topic < 0);
  let next = 0;
  return hits.filter(({ start }) => {
    while (hidden[next]?.end <= start) next++;
    return !(hidden[next]?.start <= start);
  });
}

/** The first place at or after `at` that follows a separator, if one is near. */
export function breakNear(text, at, separator, reach) {
  if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
  const found = text.slice(at - 1, at + reach).search(separator);
  if (found >= 0) return at + found;
  return /[\udc00-\udfff]/.test(text[at]) ? at + 1 : at;
}

/** A place in a text as Python counts it, which is how addresses give it. */
export function charactersBefore(text, at) {
  return at - (text.slice(0, at).match(/[\ud800-\udbff]/g)?.length ?? 0);
}

/** For each of `spans`, how many begin in the `size` characters from its start. */
export function crowding(spans, size) {
  let last = 0;
  return spans.map(({ start }, first) => {
    while (spans[last]?.start < start + size) last++;
    return last - first;
  });
}

/** The start of the stretch of `size` characters that holds the most of `spans`. */
export function densest(spans, size) {
  const counts = crowding(spans, size);
  return spans[counts.reduce((best, count, at) => (count > counts[best] ? at : best), 0)].start;
}
