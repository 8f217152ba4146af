// Searching the verbatim text, so that names too rare to be modelled are found as well.

// Scripts that do not put spaces between words, or that attach particles to them.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]/u;
const LETTER = /[\p{L}\p{M}\p{N}]/u;
const NUMBER = /^\d[.,]\d$/;

// What follows the plain letter in the name of an HTML entity, as in &uuml;.
const ACCENTS = {
  "\u0300": "grave",
  "\u0301": "acute",
  "\u0302": "circ",
  "\u0303": "tilde",
  "\u0308": "uml",
  "\u030a": "ring",
  "\u030c": "caron",
  "\u0327": "cedil",
};
const ENTITIES = { ß: "szlig", æ: "aelig", œ: "oelig", ø: "oslash", ð: "eth", þ: "thorn" };

/** A pattern for a letter as one character, with combining marks, or as an entity. */
function anySpelling(letter) {
  const apart = letter.normalize("NFD");
  const name = ACCENTS[apart[1]] ? apart[0] + ACCENTS[apart[1]] : ENTITIES[letter.toLowerCase()];
  const codes = [letter.toLowerCase(), letter.toUpperCase()]
    .filter((each) => [...each].length === 1)
    .map((each) => each.codePointAt(0))
    .flatMap((code) => [`#0{0,4}${code}`, `#x0{0,4}${code.toString(16)}`]);
  return `(?:${letter}|${apart}|&(?:${[...codes, ...(name ? [name] : [])].join("|")});)`;
}

function patternOf(words) {
  // As typed too, since composing takes some letters of India's scripts apart.
  const sources = [...new Set([words.normalize("NFC"), words])].map((spelling) =>
    spelling
      .replace(/[\\^$.+?()[\]{}|/]/g, "\\$&")
      .replace(/['’]/g, "['’]")
      .replace(/(?![\0-~])\p{L}/gu, anySpelling)
      .replace(/\*+/g, "[\\p{L}\\p{M}\\p{N}]{0,40}")
      .replace(/\s+/g, "[\\s>\\-]+"),
  );
  return new RegExp(sources.join("|"), "giu");
}

/** Clauses that must all hold. Each has patterns, of which one must match, or none if `without`. */
export function parseQuery(query = "") {
  const clauses = [];
  let previous = "";
  for (const [whole, minus, quoted, bare] of query.matchAll(
    /(-?)(?:["“”]([^"“”]*)["“”]?|(\S+))/g,
  )) {
    const words = (quoted ?? bare.replace(/^[(,]+|[),;?]+$/g, "")).replace(/^[\s*]+/, "").trim();
    // A small "not" is left a word, as in: not guilty.
    const operator = /^(and|or)$/i.test(whole) ? whole.toUpperCase() : whole === "NOT" && whole;
    if (words && !operator) {
      if (previous === "OR" && clauses.length) clauses.at(-1).patterns.push(patternOf(words));
      else clauses.push({ without: !!minus || previous === "NOT", patterns: [patternOf(words)] });
    }
    previous = operator;
  }
  return clauses;
}

function insideWord(text, at) {
  // 25,000 is not found in 25,000,000, nor 5 in 2.5.
  const around = (before) => text.slice(Math.max(0, at - before), at - before + 3);
  if (NUMBER.test(around(1)) || NUMBER.test(around(2))) return true;
  const pair = [text[at - 1] ?? "", text[at] ?? ""];
  return pair.every((character) => LETTER.test(character) && !UNSPACED.test(character));
}

function* wholeWords(text, patterns) {
  for (const pattern of patterns) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = [match.index, pattern.lastIndex];
      if (!insideWord(text, start) && !insideWord(text, end)) yield { start, end };
    }
  }
}

/** Where the query's words are in a text, in order. */
export function hitsIn(text, clauses) {
  const wanted = clauses.filter(({ without }) => !without).flatMap(({ patterns }) => patterns);
  return [...wholeWords(text, wanted)].sort((one, other) => one.start - other.start);
}

/** Each document's BM25 score, or -Infinity where it fails the query. Ids and columns count too. */
export function queryScores(documents, texts, clauses) {
  documents.details ??= documents.ids.map((id, place) =>
    [id, ...documents.columns.map(({ values }) => values[place])].join(" | "),
  );
  const fields = [texts, documents.details].filter((each) => each.length);
  const lengths = fields[0].map((text) => text.length);
  const usual = lengths.reduce((sum, length) => sum + length, 1) / lengths.length;
  const scores = new Float64Array(lengths.length);
  for (const { without, patterns } of clauses) {
    const counts = lengths.map((_, place) =>
      fields.reduce((sum, each) => sum + [...wholeWords(each[place], patterns)].length, 0),
    );
    const holders = counts.filter(Boolean).length;
    const rarity = Math.log(1 + (counts.length - holders + 0.5) / (holders + 0.5));
    for (const [place, count] of counts.entries()) {
      if (without === count > 0) scores[place] = -Infinity;
      else scores[place] += (rarity * count) / (count + 0.3 + (0.9 * lengths[place]) / usual);
    }
  }
  return scores;
}
