// Words that go together: the strongest pairs, and the partners of one word.
import { address, go } from "./address.js";
import { part, summary } from "./data.js";
import { bar, h, hint, number, panel, table } from "./dom.js";

function wordLink(word) {
  return h("a", { href: address("associations", { word }) }, h("bdi", word));
}

/** Rows are [word, word, strength, whether they attract, times together]. */
function pairTable(pairs, heading, names) {
  const strongest = Math.max(...pairs.map((pair) => pair[2]));
  const rows = pairs.map(([one, other, strength, attract, together]) => {
    const href = address("documents", { q: `"${one}" "${other}"` });
    return [
      [names(one, other), !attract && h("span.tag", "avoid each other")],
      h(
        "span",
        { title: `${strength} bits` },
        bar(strength / strongest, summary.palette[attract ? 0 : 1]),
      ),
      summary.hasText && together ? h("a", { href }, number(together)) : number(together),
    ];
  });
  return h("div.pairs", table([heading, "Strength", "Together"], rows));
}

async function partnersPanel(typed = "") {
  const partners = new Map((await part("associations")).partners);
  const words = [...partners.keys()];
  const wanted = typed.trim().toLowerCase() || words[0].toLowerCase();
  const word = words.find((each) => each.toLowerCase() === wanted);
  const onsubmit = (event) => {
    event.preventDefault();
    go("associations", { word: input.value });
  };
  const input = h("input", {
    name: "word",
    list: "known-words",
    value: word ?? typed,
    "aria-label": "Word",
  });
  const options = words.map((value) => h("option", { value }));
  const like = words.filter((each) => each.toLowerCase().includes(wanted.slice(0, 5))).slice(0, 8);
  return [
    h(
      "form.query",
      { onsubmit },
      input,
      h("datalist", { id: "known-words" }, options),
      h("button.primary", "Show"),
    ),
    word
      ? pairTable(
          partners.get(word).map((rest) => [word, ...rest]),
          `Goes with “${word}”`,
          (_, other) => wordLink(other),
        )
      : [
          h(
            "p.absent",
            `This page has partners for ${number(words.length)} main words, and “${typed}” is not one. For any word, run `,
            h("code", "topoi associations SOURCE --word WORD"),
          ),
          h("p.chips", like.map(wordLink)),
        ],
  ];
}

export async function associationsView({ word }) {
  const both = (one, other) => [wordLink(one), " + ", wordLink(other)];
  const panels = await Promise.all([
    panel("Partners of a word", () => partnersPanel(word)),
    panel("Strongest pairs", async () =>
      pairTable((await part("associations")).pairs, "Words", both),
    ),
  ]);
  const { sampled } = await part("associations").catch(() => ({}));
  return [
    h("h1", "Word associations"),
    h("p.lead", "Words that turn up together far more often than chance would have it."),
    hint(
      "Strength is mutual information: how much seeing one word tells you about the other, in the same sentence.",
      sampled && ` Counted in an even sample of ${number(sampled)} documents.`,
    ),
    h("div.halves", panels),
  ];
}
