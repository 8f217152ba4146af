// One topic: its words, passages, trend, groups, neighbours and quality.
import { address, redraw } from "./address.js";
import { choose, nameOf } from "./choices.js";
import { part, summary } from "./data.js";
import { bar, counted, fill, h, hint, menu, number, panel, percent } from "./dom.js";
import { namesButton } from "./downloads.js";
import { chart, colourOf, topicLink, verdictButtons } from "./widgets.js";

const topicSettings = { relevance: 6, comparison: 0 }; // kept from one topic to the next

function nameHeading(topic) {
  const badge = h("span.badge", { style: `--colour:${colourOf(topic)}` }, topic);
  const input = h("input", { value: nameOf(topic), "aria-label": "Topic name", maxlength: 200 });
  const onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim().replace(/\s+/g, " ") || summary.topics[topic].label;
    const same = (_, other) =>
      other !== topic && nameOf(other).toLowerCase() === name.toLowerCase();
    if (name !== nameOf(topic) && summary.topics.some(same)) {
      input.setCustomValidity("Another topic has that name.");
      return input.reportValidity();
    }
    choose(({ names }) => {
      if (name === summary.topics[topic].label) delete names[topic];
      else names[topic] = name;
    });
    redraw();
  };
  const onclick = () => {
    const save = h("button.primary", { id: "rename" }, "Save");
    const cancel = h("button", { type: "button", onclick: redraw }, "Cancel");
    const oninput = () => input.setCustomValidity("");
    const onkeydown = (event) => event.key === "Escape" && redraw();
    fill(heading, h("form.rename", { onsubmit, oninput, onkeydown }, input, save, cancel));
    input.focus();
    input.select();
  };
  const heading = h(
    "div.title",
    h("h1", badge, h("bdi", nameOf(topic))),
    h("button", { id: "rename", type: "button", onclick }, "Rename"),
    summary.counts.included > 0 && verdictButtons(topic),
  );
  return heading;
}

async function wordsPanel(topic) {
  const { words, orders } = (await part("words"))[topic];
  const most = Math.max(...words.map(([, own]) => own));
  const list = h("ul.word-bars");
  const draw = () => {
    const rows = orders[topicSettings.relevance].map((place) => {
      const [word, own, part] = words[place];
      const q = /\s/.test(word) ? `"${word}"` : word;
      const shown = summary.hasText ? h("a", { href: address("documents", { q }) }, word) : word;
      const title = `About ${counted(own, "use")} in this topic`;
      return h("li", { title }, h("bdi", shown), bar(own / most, colourOf(topic)), percent(part));
    });
    fill(list, rows);
  };
  const oninput = (event) => {
    topicSettings.relevance = Number(event.target.value);
    draw();
  };
  const range = { type: "range", min: 0, max: orders.length - 1, value: topicSettings.relevance };
  draw();
  return [
    h(
      "label.slider",
      "Distinctive",
      h("input", { ...range, oninput, "aria-label": "Relevance" }),
      "Frequent",
    ),
    list,
    hint(
      "A longer bar is a word that the topic uses more. A figure of 60% means that 60% of the word's uses belong to this topic.",
    ),
  ];
}

async function passagesPanel(topic) {
  const passages = (await part("passages"))[topic];
  if (!passages.length) throw new Error("No passage is mainly about this topic.");
  const items = passages.map(({ id, title, date, start, share, text, included }) => {
    const href = address("document", { id, at: start || null, topic });
    return h(
      "li.result",
      h("h3", included ? h("a", { href }, title) : title),
      h("p.meta", date && `${date} · `, `${percent(share)} of this passage`),
      h(
        "blockquote",
        { dir: "auto" },
        text.replaceAll("\f", " "),
        !/[.!?。]["”]?$/.test(text) && " …",
      ),
    );
  });
  return h("ol.passages", items);
}

function intervalRows(trend, topic) {
  return trend.bins.map((bin, place) => ({
    bin,
    start: trend.starts?.[place],
    documents: trend.documents[place],
    ...Object.fromEntries(["share", "low", "high"].map((key) => [key, trend[key][topic][place]])),
  }));
}

async function trendPanel(topic) {
  const { undated, ...timeline } = await part("timeline");
  const rows = intervalRows(timeline, topic);
  return [
    hint(
      "The topic's average share of a document. The band is its margin of error (95%), which " +
        "is wide where documents are few and may run off the top. A gap has no documents.",
      undated > 0 && ` ${counted(undated, "document")} with no usable date could not be placed.`,
    ),
    chart("trend", rows, "The topic's share over time"),
  ];
}

async function groupsPanel(topic) {
  const comparisons = await part("comparisons");
  const { column, omitted, ...trend } = comparisons[topicSettings.comparison];
  const onchange = (event) => {
    topicSettings.comparison = Number(event.target.value);
    redraw();
  };
  const options = comparisons.map((each, place) => [place, each.column]);
  const rows = intervalRows(trend, topic).filter((row) => row.share !== null);
  rows.sort((one, other) => other.share - one.share);
  return [
    h("label.inline", "Compare by ", menu("by", options, topicSettings.comparison, onchange)),
    chart("groups", rows.slice(0, 12), `The topic's share by ${column}`),
    hint(
      "Dots are the topic's average share of a document, and lines its margin of error (95%). Where two overlap a lot, the difference may be chance. ",
      rows.length > 12 && `These are the highest 12 of ${rows.length} groups. `,
      omitted > 0 && `The ${number(omitted)} groups with the fewest documents are not compared.`,
    ),
  ];
}

function relatedPanel(topic) {
  const { related } = summary.topics[topic];
  if (!related.length) throw new Error("This is the only topic.");
  const items = related.map(([other, shared]) =>
    h("li", topicLink(other), h("p.meta", `Both use ${shared.join(", ")}`)),
  );
  return h("ul.related", items);
}

async function qualityPanel(topic) {
  const { verdict, npmi, exclusivity, twin } = (await part("quality"))[topic];
  return [
    h("p", `${verdict[0].toUpperCase()}${verdict.slice(1)}.`),
    twin !== null && h("p", "Compare it with ", topicLink(twin)),
    hint(
      npmi !== null &&
        `Its main words score ${npmi.toFixed(2)} for turning up together, where 0 is no more than chance and 1 is always. `,
      `They belong ${percent(exclusivity)} to this topic, and otherwise to other topics.`,
    ),
  ];
}

export async function topicView({ n }) {
  if (!/^\d+$/.test(n) || !summary.topics[Number(n)]) throw new Error(`There is no topic ${n}.`);
  const topic = Number(n);
  const { share, documents } = summary.topics[topic];
  const step = (other, text) =>
    summary.topics[other] && h("a", { href: address("topic", { n: other }) }, text);
  const [words, related, quality, trend, passages, groups] = await Promise.all([
    panel("Words", () => wordsPanel(topic)),
    panel("Related topics", () => relatedPanel(topic)),
    panel("How far to trust it", () => qualityPanel(topic)),
    panel("Over time", () => trendPanel(topic)),
    panel("Best passages", () => passagesPanel(topic)),
    panel("Between groups", () => groupsPanel(topic)),
  ]);
  // A panel that has nothing to show gives its reason last.
  const main = [trend, passages, groups];
  main.sort((one, other) => !!one.querySelector(".absent") - !!other.querySelector(".absent"));
  return [
    h(
      "nav.steps",
      { "aria-label": "Topics" },
      step(topic - 1, "← Previous topic"),
      step(topic + 1, "Next topic →"),
    ),
    nameHeading(topic),
    h(
      "p.lead",
      `${percent(share)} of all the text`,
      documents ? `, and the main topic of ${counted(documents, "document")}. ` : ". ",
      summary.counts.included > 0 &&
        h("a", { href: address("documents", { topic }) }, "List its documents"),
    ),
    namesButton(),
    h("div.topic", h("div.first", words), h("div.main", main), h("div.rest", quality, related)),
  ];
}
