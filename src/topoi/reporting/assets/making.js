// How the model was made, so that it can be checked and made again.
import { part, summary } from "./data.js";
import { h, hint, number, panel, table } from "./dom.js";
import { chart, leftOutNotice } from "./widgets.js";

const FIRST_NOTES = 8;

function facts(pairs) {
  return h(
    "dl",
    pairs.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

function notesTable(notes, none) {
  if (!notes.length) throw new Error(none);
  const examples = notes.some(({ example }) => example);
  const some = (part) =>
    table(
      ["What", "Count", ...(examples ? ["Example"] : [])],
      part.map(({ what, count, example }) => [what, number(count), ...(examples ? [example] : [])]),
    );
  const rest = notes.slice(FIRST_NOTES);
  return h(
    "div.notes",
    some(notes.slice(0, FIRST_NOTES)),
    rest.length > 0 && h("details", h("summary", `${number(rest.length)} more`), some(rest)),
  );
}

export async function makingView() {
  const { collection, settings, notes, command, steps, stopped, trace, choice } =
    await part("making");
  const noted = (title, kinds, none) =>
    panel(title, () =>
      notesTable(
        notes.filter(({ kind }) => kinds.includes(kind)),
        none,
      ),
    );
  const halves = await Promise.all([
    panel("The collection", () => facts(collection)),
    panel("Settings", () => facts(settings)),
    panel("Convergence", () => {
      if (!trace.length) throw new Error("The model came with no record of its fit.");
      return [
        hint(
          `The fit after each sweep through the documents; higher is better. ${steps} ${stopped}`,
        ),
        chart("convergence", trace, "The fit after each sweep"),
      ];
    }),
    choice.length > 0 &&
      panel("The number of topics", () => [
        hint("These numbers were tried. Higher is better, and the ring marks the one chosen."),
        chart("choice", choice, "The score of each number of topics"),
      ]),
  ]);
  return [
    h("h1", "How it was made"),
    h("p.lead", summary.textNotice),
    leftOutNotice(),
    await panel("To make it again", () => h("pre", h("code", command))),
    h("div.halves", halves),
    await Promise.all([
      noted("Inputs and guesses", ["input", "guess"], "Nothing was guessed."),
      noted("Skipped", ["skipped"], "No file or row was skipped."),
      noted("Boilerplate suppressed", ["suppressed"], "No text was suppressed."),
      noted("Duplicates, and words left out", ["duplicate", "pruned"], "There were none."),
    ]),
  ];
}
