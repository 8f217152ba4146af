// One document: its text coloured by topic, its mixture, its details and documents like it.
import { address } from "./address.js";
import { loadDocuments, mixtureOf, part, readingOf, summary, titleOf } from "./data.js";
import { documentLine } from "./documents.js";
import { h, hint, panel } from "./dom.js";
import { excerptOf } from "./excerpts.js";
import { breakNear, marked } from "./marking.js";
import { hitsIn, parseQuery } from "./search.js";
import { stepper } from "./stepping.js";
import { colourOf, leftOutNotice, numbered, shareList } from "./widgets.js";

const PART_SIZE = 60_000; // characters shown at once
const OTHER_TOPICS = "#8a8780";

/** Distinct colours for a document's main topics. Each keeps its theme's colour if that is free. */
function coloursFor(topics) {
  const colours = new Map();
  const free = new Set(summary.palette);
  const main = [...new Set(topics)].slice(0, free.size);
  for (const topic of main) if (free.delete(colourOf(topic))) colours.set(topic, colourOf(topic));
  for (const topic of main.filter((each) => !colours.has(each))) {
    const [colour] = free;
    colours.set(topic, colour);
    free.delete(colour);
  }
  return (topic) => colours.get(topic) ?? OTHER_TOPICS;
}

function textOf(reading, parameters, colour) {
  const { text, units } = reading;
  const hits = hitsIn(text, parseQuery(parameters.q));
  const target = Math.min(units(Number(parameters.at) || 0), text.length);
  const parts = Math.max(1, Math.round(text.length / PART_SIZE));
  const edges = Array.from({ length: parts + 1 }, (_, place) =>
    breakNear(text, Math.round((place * text.length) / parts), /\n/, 2000),
  );
  const containing = edges.findLastIndex((edge) => edge <= target) + 1;
  const shown = Math.max(1, Math.min(parts, Number.parseInt(parameters.part, 10) || containing));
  const [start, end] = edges.slice(shown - 1);
  const wrap = (topic, piece) =>
    h("span.word", { style: `--colour:${colour(topic)}`, title: numbered(topic) }, piece);
  const stretch = (from, to) => marked(reading, from, to, hits, wrap);
  const pieces =
    parameters.at && target >= start && target < end
      ? [stretch(start, target), h("span.target"), stretch(target, end)]
      : stretch(start, end);
  const link = (part, label) =>
    h("a", { href: address("document", { ...parameters, at: null, part }) }, label);
  const steps = () =>
    parts > 1 &&
    h(
      "nav.steps",
      { "aria-label": "Parts" },
      shown > 1 && link(shown - 1, "← Earlier"),
      `Part ${shown} of ${parts}`,
      shown < parts && link(shown + 1, "Later →"),
    );
  const ontoggle = (event) => body.classList.toggle("plain", !event.target.checked);
  const body = h("div.text", { dir: "auto" }, pieces);
  return [
    h(
      "div.heading.tools",
      h(
        "label.inline",
        h("input", { type: "checkbox", checked: true, onchange: ontoggle }),
        " Colour words by topic",
      ),
      stepper(reading, hits, parameters.part ? start : target, parameters),
      steps(),
    ),
    text.trim() ? body : h("p.absent", "This document has no text."),
    steps(),
  ];
}

function detailsOf(documents, place) {
  const rows = [{ name: "id", values: documents.ids }, ...documents.columns]
    .filter(({ values }) => values[place])
    .map(({ name, values }) => [h("dt", name), h("dd", { dir: "auto" }, values[place])]);
  const id = documents.originals[place];
  if (id !== undefined) {
    rows.push([
      h("dt", "duplicate of"),
      h("dd", h("a", { href: address("document", { id }) }, id)),
    ]);
  }
  return h("dl", rows);
}

async function similarTo(documents, place) {
  const others = (await part("neighbours"))[place];
  if (!others.length) throw new Error("No other document in this page is like it.");
  const items = others.map(async (other) => {
    const href = address("document", { id: documents.ids[other] });
    const { quote } = summary.hasText && (await excerptOf(documents, other, { size: 90 }));
    const link = h("a", { href }, titleOf(documents, other));
    return h("li", link, documentLine(documents, other), quote);
  });
  return h("ul.related", await Promise.all(items));
}

export async function documentView(parameters) {
  const documents = await loadDocuments();
  const place = documents.places.get(parameters.id);
  if (place === undefined) {
    return [
      h("h1", "Not in this page"),
      h("p", `No document here has the id ${parameters.id}.`),
      leftOutNotice(),
    ];
  }
  const mixture = mixtureOf(documents, place);
  const sought = mixture.filter(([topic]) => String(topic) === parameters.topic);
  const main = [...new Set([...sought, ...mixture])].slice(0, summary.palette.length);
  main.sort((one, other) => other[1] - one[1]);
  const colour = coloursFor(main.map(([topic]) => topic));
  const [topics, details, similar] = await Promise.all([
    panel("Topics", () => {
      if (!main.length) throw new Error("It has no words that were modelled, so it has no topics.");
      return [
        shareList(main, colour),
        summary.hasText &&
          hint(
            "Words of other topics are shaded grey; point at a word to see its topic. Faint text is boilerplate, which the topics ignore.",
          ),
      ];
    }),
    panel("Details", () => detailsOf(documents, place)),
    panel("Similar documents", () => similarTo(documents, place)),
  ]);
  const text = summary.hasText
    ? textOf(await readingOf(documents, place), parameters, colour)
    : h("p.absent", summary.textNotice);
  return [
    h("h1.document-title", h("bdi", titleOf(documents, place))),
    documentLine(documents, place),
    h("div.reader", h("article.panel", text), h("aside", topics, details, similar)),
  ];
}
