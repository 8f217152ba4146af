// Small parts that several views share.
import { address, redraw } from "./address.js";
import { choices, choose, nameOf } from "./choices.js";
import { summary } from "./data.js";
import { bar, h, number, percent } from "./dom.js";

export function colourOf(topic) {
  return summary.groups[summary.topics[topic].group].colour;
}

export function numbered(topic) {
  return `${topic} · ${nameOf(topic)}`;
}

export function topicLink(topic, colour = colourOf(topic)) {
  return h(
    "a.topic-link",
    { href: address("topic", { n: topic }) },
    h("span.badge", { style: `--colour:${colour}` }, topic),
    h("bdi.name", nameOf(topic)),
  );
}

/** Topics with their shares, as labelled bars. */
export function shareList(pairs, colour = colourOf) {
  const rows = pairs.map(([topic, share]) =>
    h("li", topicLink(topic, colour(topic)), bar(share, colour(topic)), h("span", percent(share))),
  );
  return h("ul.shares", rows);
}

export function verdictButtons(topic) {
  const button = (verdict, text) => {
    const pressed = choices.verdicts[topic] === verdict;
    const onclick = () => {
      choose(({ verdicts }) => {
        verdicts[topic] = pressed ? undefined : verdict;
      });
      redraw();
    };
    const label = `${text} ${nameOf(topic)}`;
    const attributes = { id: `${verdict}-${topic}`, type: "button", onclick, "aria-label": label };
    return h(`button.${verdict}`, { ...attributes, "aria-pressed": String(pressed) }, text);
  };
  return h("span.verdicts", button("keep", "Keep"), button("discard", "Discard"));
}

/** For a collection too large for one page: what is missing, and how to reach it. */
export function leftOutNotice() {
  const { documents, included } = summary.counts;
  return (
    included < documents &&
    h(
      "p.notice",
      `To stay small, this page holds ${number(included)} of the ${number(documents)} documents: ` +
        `those most typical of each topic. The other ${number(documents - included)} count in ` +
        "its topics and charts, but are not in its searches or reading lists. To search them all, run ",
      h("code", `topoi search ${summary.modelName} "your words"`),
      "; for a full reading list, use ",
      h("code", "topoi select"),
      ".",
    )
  );
}

/** One of the chart definitions that Python wrote, drawn once its box has a width. */
export function chart(name, rows, description) {
  const box = h("div.chart", { role: "img", "aria-label": description });
  let drawn = { width: 0 };
  const observer = new ResizeObserver(async () => {
    const width = box.clientWidth;
    if (width === drawn.width) return;
    drawn.result?.then((result) => result.finalize());
    if (!box.isConnected) return observer.disconnect();
    const spec = { ...structuredClone(summary.charts[name]), datasets: { rows }, width };
    spec.autosize = { type: "fit-x", contains: "padding" };
    spec.config.axisY = { ...spec.config.axisY, labelLimit: Math.min(220, 0.4 * width) };
    // `ast` has Vega interpret its expressions, as the page's policy forbids evaluating code.
    const options = { actions: false, ast: true, renderer: "svg", defaultStyle: false };
    const result = new Promise(requestAnimationFrame).then(() => vegaEmbed(box, spec, options));
    drawn = { width, result };
  });
  observer.observe(box);
  return box;
}
