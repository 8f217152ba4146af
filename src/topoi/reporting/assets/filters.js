// Which documents a list shows, and the controls that say so.
import { go } from "./address.js";
import { choices, topicsTo } from "./choices.js";
import { allTexts, readingOf, shareOf, summary } from "./data.js";
import { field, h, menu, number } from "./dom.js";
import { outsideBoilerplate } from "./marking.js";
import { hitsIn, parseQuery, queryScores } from "./search.js";
import { numbered } from "./widgets.js";

const MOST_MENU_ITEMS = 300;
const MOST_RERANKED = 500;
export const LEAST_SHARE = 0.05; // of a document, for it to be listed under a topic

let lastSearch = {};

/** A word in a stamp or a header is still a match, but counts for little among the best. */
async function demoteBoilerplate(documents, scores, clauses) {
  const found = [...scores.keys()].filter((place) => scores[place] > 0);
  found.sort((one, other) => scores[other] - scores[one]);
  const demote = async (place) => {
    const { text, marks } = await readingOf(documents, place);
    const hits = hitsIn(text, clauses);
    if (hits.length)
      scores[place] *= 0.1 + (0.9 * outsideBoilerplate(hits, marks).length) / hits.length;
  };
  await Promise.all(found.slice(0, MOST_RERANKED).map(demote));
}

async function searched(documents, query) {
  if (lastSearch.query !== query) {
    const scores = queryScores(documents, await allTexts(documents), parseQuery(query));
    if (summary.hasText) await demoteBoilerplate(documents, scores, parseQuery(query));
    lastSearch = { query, scores };
  }
  return lastSearch.scores;
}

/** A column's values and their counts, commonest first; null if they are too many for a menu. */
function valuesOf(column) {
  if (column.menu === undefined) {
    const counts = new Map();
    for (const value of column.values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    column.menu = counts.size > MOST_MENU_ITEMS ? null : [...counts].sort((a, b) => b[1] - a[1]);
  }
  return column.menu;
}

function cutTests(documents) {
  const [kept, discarded] = [topicsTo("keep"), topicsTo("discard")];
  return [
    kept.length > 0 && ((place) => shareOf(documents, place, kept) >= choices.threshold),
    discarded.length > 0 && ((place) => shareOf(documents, place, discarded) < 0.5),
  ];
}

function columnTest(documents, { column: name, value }) {
  const column = documents.columns.find((each) => each.name === name);
  if (!column || !value) return false;
  if (valuesOf(column)) return (place) => column.values[place] === value;
  return (place) => column.values[place]?.toLowerCase().includes(value.toLowerCase());
}

/** The places of the documents that pass, in order, with counts of those set aside. */
export async function matching(documents, parameters, cut) {
  const { q, from, to, sort, copies } = parameters;
  const { dates, lengths, originals, ids } = documents;
  const topics = parameters.topic ? [Number(parameters.topic)] : [];
  const scores = q && (await searched(documents, q));
  const tests = [
    scores && ((place) => scores[place] > -Infinity),
    topics.length > 0 && ((place) => shareOf(documents, place, topics) >= LEAST_SHARE),
    columnTest(documents, parameters),
    ...(cut ? cutTests(documents) : []),
  ].filter(Boolean);
  let places = [...ids.keys()].filter((place) => tests.every((test) => test(place)));
  let undated = 0;
  if (dates && (from || to)) {
    undated = places.filter((place) => !dates[place]).length;
    const within = (date) => date && date >= (from ?? "") && date <= (to ?? "9999-12-31");
    places = places.filter((place) => within(dates[place]));
  }
  // A copy is folded only into an original that passes too, so that no match is lost.
  const passing = new Set(places.map((place) => ids[place]));
  const isCopy = (place) => passing.has(originals[place]);
  const duplicates = places.filter(isCopy).length;

  const ranked = topics.length || !cut ? topics : topicsTo("keep");
  const keys = new Float64Array(ids.length);
  for (const place of places) {
    if (dates && (sort === "oldest" || sort === "newest")) {
      keys[place] = Date.parse(dates[place]) * (sort === "oldest" ? -1 : 1);
      if (!dates[place]) keys[place] = -Number.MAX_VALUE;
    } else if (scores) keys[place] = scores[place];
    // A few words are weak evidence, however pure.
    else keys[place] = (shareOf(documents, place, ranked) * lengths[place]) / (lengths[place] + 20);
  }
  places.sort((one, other) => keys[other] - keys[one]);
  const listed = copies ? places : places.filter((place) => !isCopy(place));
  return { places: listed, withCopies: places, duplicates, undated, ranked };
}

function valueControl(column, value, onchange) {
  const values = valuesOf(column);
  if (!values) return field("contains", h("input", { name: "value", value, onchange }));
  const options = values.map(([each, count]) => [each, `${each.slice(0, 80)} (${number(count)})`]);
  return field("is", menu("value", [["", "Anything"], ...options], value, onchange));
}

export function filterForm(view, documents, parameters) {
  const apply = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(form));
    if (values.column !== parameters.column) values.value = "";
    go(view, { ...values, copies: parameters.copies });
  };
  // A date fires "change" at each digit of its year, so one being typed waits for Enter.
  const date = (name) => {
    const onchange = (event) => /^([1-9]|$)/.test(event.target.value) && apply(event);
    return h("input", { type: "date", name, value: parameters[name], onchange });
  };
  const select = (name, options) => menu(name, options, parameters[name], apply);
  const columns = documents.columns.filter(
    ({ name, values }) => name !== summary.dateColumn && values.some(Boolean),
  );
  const ranked = parameters.q || parameters.topic || (view === "list" && topicsTo("keep").length);
  const column = columns.find(({ name }) => name === parameters.column);
  const topics = summary.topics.map((_, topic) => [topic, numbered(topic)]);
  const query = { type: "search", name: "q", value: parameters.q, "aria-label": "Words to find" };
  const placeholder = summary.hasText ? "Words to find" : "Ids or values to find";
  const form = h(
    "form.filters",
    { onsubmit: apply },
    h("div.query", h("input", { ...query, placeholder }), h("button.primary", "Search")),
    field("Topic", select("topic", [["", "Any topic"], ...topics])),
    documents.dates && [field("From", date("from")), field("To", date("to"))],
    columns.length > 0 &&
      field("Column", select("column", [["", "Any"], ...columns.map(({ name }) => [name, name])])),
    column && valueControl(column, parameters.value, apply),
    documents.dates &&
      field(
        "Order",
        select("sort", [
          ["", ranked ? "Best first" : "As given"],
          ["oldest", "Oldest first"],
          ["newest", "Newest first"],
        ]),
      ),
  );
  return form;
}
