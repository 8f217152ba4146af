// Lists of documents: search results, and the reading list.
import { address, redraw } from "./address.js";
import { choices, choose, topicsTo } from "./choices.js";
import { loadDocuments, mixtureOf, summary, titleOf } from "./data.js";
import { counted, h, hint, joined, menu, number, percent } from "./dom.js";
import { downloadDocuments } from "./downloads.js";
import { excerptOf } from "./excerpts.js";
import { filterForm, LEAST_SHARE, matching } from "./filters.js";
import { leftOutNotice, topicLink, verdictButtons } from "./widgets.js";

const PAGE_SIZE = 20;

export function documentLine(documents, place) {
  const { ids, dates, titles, groupColumns, columns, originals, lengths } = documents;
  const details = [
    titleOf(documents, place) !== ids[place] && titles && ids[place],
    dates?.[place],
    ...columns.filter(({ name }) => groupColumns.includes(name)).map(({ values }) => values[place]),
    place in originals && `duplicate of ${originals[place]}`,
    !lengths[place] && "no words to model",
  ];
  const shown = details.filter(Boolean).map((text) => h("bdi", text.slice(0, 60)));
  return h("p.meta", joined(shown, " · "));
}

async function resultItem(documents, place, { q, topic }, ranked) {
  const excerpt =
    summary.hasText && (await excerptOf(documents, place, { query: q, topics: ranked }));
  const href = address("document", {
    id: documents.ids[place],
    at: excerpt.at || null,
    q,
    topic: topic ?? mixtureOf(documents, place).find(([each]) => ranked.includes(each))?.[0],
  });
  const chips = mixtureOf(documents, place)
    .filter(([each, share], rank) => (rank < 3 && share >= 0.1) || !rank || ranked.includes(each))
    .map(([each, share]) => h("span", topicLink(each), ` ${percent(share)}`));
  return h(
    "li.result",
    h("h3", h("a", { href }, titleOf(documents, place))),
    documentLine(documents, place),
    excerpt.quote,
    h("p.chips", chips),
  );
}

async function results(view, parameters) {
  const documents = await loadDocuments();
  const { places, withCopies, duplicates, undated, ranked } = await matching(
    documents,
    parameters,
    view === "list",
  );
  const pages = Math.max(1, Math.ceil(places.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Number.parseInt(parameters.page, 10) || 1));
  const shown = places.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const items = await Promise.all(
    shown.map((place) => resultItem(documents, place, parameters, ranked)),
  );
  const link = (change, text) =>
    h("a", { href: address(view, { ...parameters, ...change }) }, text);
  const onclick = () => downloadDocuments(documents, withCopies);
  const { copies, topic } = parameters;
  return [
    filterForm(view, documents, parameters),
    hint(
      'Finds whole words, all of them. Also: "exact phrase", tax OR duty, negotiat*, -unwanted.',
    ),
    h(
      "div.heading.tally",
      h(
        "p",
        { role: "status" },
        h("strong", counted(places.length, "document")),
        topic && ` with at least ${100 * LEAST_SHARE}% of this topic`,
        duplicates > 0 && [
          `, ${copies ? "including" : "not counting"} ${counted(duplicates, "duplicate")} (`,
          link({ copies: copies ? null : 1, page: null }, copies ? "hide" : "show"),
          ")",
        ],
        undated > 0 && `. Left out for having no date: ${number(undated)}`,
      ),
      places.length > 0 &&
        h(
          "button",
          { type: "button", onclick },
          "Download as CSV",
          duplicates > 0 && !copies && ", with duplicates",
        ),
    ),
    places.length
      ? h("ol.results", items)
      : h("p.absent", "Nothing matches. Try fewer words or filters, or end a word with *."),
    pages > 1 &&
      h(
        "nav.steps",
        { "aria-label": "Pages" },
        page > 1 && link({ page: page - 1 }, "← Previous"),
        `Page ${number(page)} of ${number(pages)}`,
        page < pages && link({ page: page + 1 }, "Next →"),
      ),
  ];
}

export async function documentsView(parameters) {
  return h(
    "div.column",
    h("h1", "Documents"),
    leftOutNotice(),
    await results("documents", parameters),
  );
}

function cutDescription() {
  const [kept, discarded] = [topicsTo("keep"), topicsTo("discard")];
  const rows = (topics) =>
    h(
      "ul.cut",
      topics.map((topic) => h("li", topicLink(topic), verdictButtons(topic))),
    );
  const onchange = (event) => {
    choose((own) => {
      own.threshold = Number(event.target.value);
    });
    redraw();
  };
  const shares = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7].map((share) => [
    share,
    `${Math.round(100 * share)}%`,
  ]);
  if (!kept.length && !discarded.length) {
    return h(
      "p.notice",
      "Every document is still on the list. To narrow it, press Keep or Discard beside the topics in the ",
      h("a", { href: address("") }, "overview"),
      ".",
    );
  }
  return h(
    "section.panel",
    kept.length > 0 && [
      h(
        "label.inline",
        "Documents in which these topics add up to at least ",
        menu("threshold", shares, choices.threshold, onchange),
      ),
      rows(kept),
    ],
    discarded.length > 0 && [
      h("p", "Leaving out documents in which these topics add up to half or more"),
      rows(discarded),
    ],
  );
}

export async function readingListView(parameters) {
  const list = await results("list", parameters);
  return h("div.column", h("h1", "Reading list"), leftOutNotice(), cutDescription(), list);
}
