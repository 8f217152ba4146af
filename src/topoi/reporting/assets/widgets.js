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

/** Call `draw(width)` once the box is in the page, and again whenever its width changes. */
export function whenSized(box, draw) {
  let drawnWidth = 0;
  const observer = new ResizeObserver(() => {
    const width = box.clientWidth;
    if (drawnWidth && !box.isConnected) observer.disconnect();
    if (!width || width === drawnWidth) return;
    drawnWidth = width;
    requestAnimationFrame(() => draw(width));
  });
  observer.observe(box);
  return box;
}

/** One of the chart definitions that Python wrote. */
export function chart(name, rows, description) {
  const box = h("div.chart", { role: "img", "aria-label": description });
  return whenSized(box, async (width) => {
    const spec = { ...structuredClone(summary.charts[name]), datasets: { rows }, width };
    if (spec.height.step) {
      spec.height = spec.height.step * new Set(rows.map((row) => row[spec.encoding.y.field])).size;
    }
    spec.autosize = { type: "fit-x", contains: "padding" };
    spec.config.axisY = { labelLimit: Math.min(240, 0.4 * width) };
    // `ast` has Vega interpret its expressions, as the page's policy forbids evaluating code.
    const options = { ast: true, renderer: "svg", actions: false, defaultStyle: false };
    await vegaEmbed(box, spec, options);
  });
}
