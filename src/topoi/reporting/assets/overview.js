// The first screen: what the collection is about.
import { address, redraw } from "./address.js";
import { nameOf } from "./choices.js";
import { part, summary } from "./data.js";
import { bar, counted, h, hint, listed, menu, panel, percent, svg } from "./dom.js";
import { namesButton } from "./downloads.js";
import { topicMap } from "./map.js";
import { chart, colourOf, leftOutNotice, numbered, topicLink, verdictButtons } from "./widgets.js";

let arrangement = "theme";

function lead() {
  const { counts, period, topics } = summary;
  const largest = [...topics.keys()]
    .filter((topic) => !topics[topic].junk)
    .slice(0, 3)
    .map((topic) => h("a", { href: address("topic", { n: topic }) }, h("bdi", nameOf(topic))));
  return h(
    "p.lead",
    counts.documents ? `${counted(counts.documents, "document")}${period}, in ` : "A model of ",
    `${counted(topics.length, "topic")}. `,
    largest.length > 0 && [
      largest.length > 1 ? "The main ones are " : "The main one is ",
      listed(largest),
      ".",
    ],
  );
}

/** A topic's share in each period, on its own scale. Periods with few documents are faint. */
function sparkline({ share, documents, bins }, topic) {
  const enough = Math.min(10, Math.max(...documents) / 10);
  const thin = share[topic].map((each, bin) => (documents[bin] < enough ? each : null));
  const full = share[topic].map((each, bin) => (documents[bin] < enough ? null : each));
  const most = Math.max(...full, 1e-9);
  const step = 100 / bins.length;
  const columns = (shares, opacity) => {
    const outlines = shares.map((each, bin) => {
      const height = Math.max(0.7, 26 * Math.min(1, each / most));
      return each === null ? "" : `M${bin * step},26v${-height}h${0.85 * step}v${height}z`;
    });
    return svg("path", { d: outlines.join(""), fill: colourOf(topic), opacity });
  };
  return svg(
    "svg",
    { class: "spark", viewBox: "0 0 100 26", preserveAspectRatio: "none", role: "img" },
    svg("title", {}, `Highest in ${bins[Math.max(0, full.indexOf(most))]}, at ${percent(most)}`),
    columns(full, 1),
    columns(thin, 0.25),
  );
}

function topicRow(topic, timeline) {
  const { share, words, junk } = summary.topics[topic];
  const largest = Math.max(...summary.topics.map((each) => each.share));
  return h(
    "li.topic-row",
    h(
      "div.about",
      topicLink(topic),
      junk &&
        h("span.tag", { title: "Its words may not make one subject. Its page says why." }, "weak"),
    ),
    h("p.words", { dir: "auto" }, words.join(", ")),
    h("div.size", h("span", percent(share)), bar(share / largest, colourOf(topic))),
    timeline && sparkline(timeline, topic),
    summary.counts.included > 0 && verdictButtons(topic),
  );
}

function topicList(timeline) {
  const rows = (topics) =>
    h(
      "ul",
      topics.map((topic) => topicRow(topic, timeline)),
    );
  const grouped = summary.groups.length > 1;
  const onchange = (event) => {
    arrangement = event.target.value;
    redraw();
  };
  const options = [
    ["theme", "Grouped by theme"],
    ["size", "Largest first"],
  ];
  const themes = () =>
    summary.groups.map(({ label, share, topics, colour }) => [
      h("h3.theme", { style: `--colour:${colour}` }, h("bdi", label), h("span", percent(share))),
      rows(topics),
    ]);
  return h(
    "section.panel.topics",
    h(
      "div.heading",
      h("h2", "Topics"),
      grouped &&
        h("label", h("span.unseen", "Order"), menu("order", options, arrangement, onchange)),
    ),
    hint(
      "Each is a set of words that tend to occur together, with its share of all the text",
      timeline ? ` and its rise and fall${summary.period}.` : ".",
      summary.counts.included > 0 && [
        " Keep or discard topics to make a ",
        h("a", { href: address("list") }, "reading list"),
        ".",
      ],
    ),
    grouped && arrangement === "theme" ? themes() : rows([...summary.topics.keys()]),
  );
}

async function heatMap() {
  const cells = await part("heat").catch(() => null);
  return (
    cells &&
    panel("Which document holds which topic", () => {
      const rows = cells.map((cell) => ({ ...cell, name: numbered(cell.topic) }));
      return h(
        "div.scrolls",
        h(
          "div",
          { style: `min-width:${460 + 22 * summary.counts.documents}px` },
          chart("heat", rows, "Each topic's share of each document"),
        ),
      );
    })
  );
}

export async function overview() {
  const timeline = await part("timeline").catch(() => null);
  const map = await panel("Map", () => [
    hint("Topics with similar words lie close together. Larger circles hold more of the text."),
    topicMap(),
  ]);
  return [
    h("h1", summary.title),
    lead(),
    leftOutNotice(),
    namesButton(),
    h("div.overview", topicList(timeline), h("div.beside", map)),
    await heatMap(),
  ];
}
