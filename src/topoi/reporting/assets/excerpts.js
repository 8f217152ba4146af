// The few lines that stand for a document in a list.
import { readingOf } from "./data.js";
import { h, joined } from "./dom.js";
import { breakNear, charactersBefore, densest, marked, outsideBoilerplate } from "./marking.js";
import { hitsIn, parseQuery } from "./search.js";

const EXCERPT_SIZE = 300;
const LEAST_SKIPPED = 25; // characters of boilerplate
const WORDED = /[\p{L}\p{N}]/u;

/** The boilerplate, with neighbouring lines of it as one span. */
function boilerplateBlocks({ text, marks }) {
  const blocks = [];
  for (const { start, end } of marks.filter(({ topic }) => topic < 0)) {
    const last = blocks.at(-1);
    if (last && !WORDED.test(text.slice(last.end, start))) last.end = end;
    else blocks.push({ start, end });
  }
  return blocks;
}

/** [start, end] pairs that add up to about `size`, skipping boilerplate that holds no hit. */
function stretchesFrom(reading, from, size, hits) {
  const { text } = reading;
  const stretches = [];
  let [start, left] = [from, size];
  for (const mark of boilerplateBlocks(reading)) {
    if (mark.start < start || mark.end - mark.start < LEAST_SKIPPED) continue;
    if (mark.start >= start + left) break;
    if (hits.some((hit) => hit.start < mark.end && hit.end > mark.start)) continue;
    if (WORDED.test(text.slice(start, mark.start))) {
      stretches.push([start, mark.start]);
      left -= mark.start - start;
    }
    start = mark.end;
  }
  if (!stretches.length && !text.slice(start).trim()) start = from; // it is all boilerplate
  const end = breakNear(text, start + left, /\s/, 30);
  return text.slice(start, end).trim() ? [...stretches, [start, end]] : stretches;
}

/** The stretch that best shows why a document is listed, and where in the document it lies. */
export async function excerptOf(documents, place, { query, topics = [], size = EXCERPT_SIZE }) {
  const reading = await readingOf(documents, place);
  const { text, marks } = reading;
  const hits = hitsIn(text, parseQuery(query));
  const ofTopics = marks.filter(({ topic }) => topics.includes(topic));
  const own = [outsideBoilerplate(hits, marks), hits].find((each) => each.length) ?? ofTopics;
  const opening = marks.find(({ topic }) => topic >= 0)?.start ?? 0;
  const at = own.length ? densest(own, size - 80) : opening;
  const boilerplate = marks.findLast(({ topic, end }) => topic < 0 && end <= at);
  const near = breakNear(text, Math.max(boilerplate?.end ?? 0, at - 60), /\s/, Math.min(30, at));
  const stretches = stretchesFrom(reading, Math.min(near, at), size, hits);
  const pieces = stretches.map((each) => marked(reading, ...each, hits, (_, piece) => piece));
  return {
    at: own.length ? charactersBefore(text, at) : 0,
    quote: h(
      "blockquote",
      { dir: "auto" },
      stretches[0]?.[0] > 0 && "… ",
      joined(pieces, " … "),
      stretches.at(-1)?.[1] < text.length && " …",
    ),
  };
}
