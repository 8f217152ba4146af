// CSV files made in the browser.
import { choices, nameOf } from "./choices.js";
import { mixtureOf, summary } from "./data.js";
import { h } from "./dom.js";

function download(name, rows) {
  const formula = new RegExp(summary.formulaStart);
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    return `"${formula.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
  };
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Without the byte-order mark, Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function namesButton() {
  const onclick = () => {
    const rows = summary.topics.map((_, topic) => [topic, nameOf(topic)]);
    download("topic-names.csv", [["topic", "label"], ...rows]);
  };
  return (
    Object.keys(choices.names).length > 0 &&
    h(
      "p.notice",
      h("button", { type: "button", onclick }, "Download topic names"),
      " Your names are kept only in this browser. To put them in the model, run ",
      h("code", `topoi label ${summary.modelName} --from topic-names.csv`),
    )
  );
}

export function downloadDocuments(documents, places) {
  const headings = ["id", "topic", "label", "share", "duplicate_of"];
  const taken = new Set(documents.columns.map(({ name }) => name));
  for (const { name } of documents.columns) {
    let free = name;
    while (headings.includes(free) || (free !== name && taken.has(free))) free = `own_${free}`;
    headings.push(free);
  }
  const rows = places.map((place) => {
    const [topic, share] = mixtureOf(documents, place)[0] ?? [];
    const own = documents.columns.map(({ values, numeric }) =>
      // A number goes out as it was written, and its minus sign is no formula.
      numeric && values[place] != null ? { toString: () => values[place] } : values[place],
    );
    const label = topic === undefined ? null : nameOf(topic);
    return [documents.ids[place], topic, label, share, documents.originals[place], ...own];
  });
  download("reading-list.csv", [headings, ...rows]);
}
