// The page's data: named parts, each compressed, and unpacked only when first needed.

const unpacked = new Map();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** What every view needs, once `loadSummary` has run. */
export const summary = {};

function once(key, make) {
  if (!unpacked.has(key)) unpacked.set(key, make());
  return unpacked.get(key);
}

async function bytesOf(name) {
  const binary = atob(document.getElementById(`part-${name}`).textContent);
  const packed = new Uint8Array(binary.length);
  for (let place = 0; place < binary.length; place++) packed[place] = binary.charCodeAt(place);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** A JSON part. One that could not be made holds only the reason, which is thrown. */
export function part(name) {
  return once(name, async () => {
    const value = JSON.parse(decoder.decode(await bytesOf(name)));
    if (value.why) throw new Error(value.why);
    return value;
  });
}

export async function loadSummary() {
  Object.assign(summary, await part("summary"));
}

/** The documents in the page, by column. A document is known by its place in these columns. */
export function loadDocuments() {
  return once("table", async () => {
    const documents = await part("documents");
    const column = (name) => documents.columns.find((each) => each.name === name)?.values;
    return {
      ...documents,
      places: new Map(documents.ids.map((id, place) => [id, place])),
      dates: column(summary.dateColumn),
      titles: column(documents.titleColumn),
    };
  });
}

export function titleOf(documents, place) {
  return documents.titles?.[place]?.trim() || documents.ids[place];
}

/** [topic, share] pairs, largest first. Tiny shares are not in the page. */
export function mixtureOf({ mixtures }, place) {
  const pairs = [];
  for (let at = mixtures.offsets[place]; at < mixtures.offsets[place + 1]; at++) {
    pairs.push([mixtures.topics[at], mixtures.shares[at] / mixtures.scale]);
  }
  return pairs;
}

export function shareOf({ mixtures }, place, topics) {
  let total = 0;
  for (let at = mixtures.offsets[place]; at < mixtures.offsets[place + 1]; at++) {
    if (topics.includes(mixtures.topics[at])) total += mixtures.shares[at];
  }
  return total / mixtures.scale;
}

function textChunk(documents, chunk) {
  return once(`text-${chunk}`, async () => {
    const bytes = await bytesOf(`text-${chunk}`);
    let end = 0;
    return documents.sizes
      .slice(documents.chunks[chunk], documents.chunks[chunk + 1])
      .map((size) => {
        end += size;
        return decoder.decode(bytes.subarray(end - size, end));
      });
  });
}

export async function allTexts(documents) {
  const chunks = documents.chunks.slice(1).map((_, chunk) => textChunk(documents, chunk));
  return (await Promise.all(chunks)).flat();
}

// The numbers are stored as all their first bytes, then all their second, and so on.
function markChunk(chunk) {
  return once(`marks-${chunk}`, async () => {
    const bytes = await bytesOf(`marks-${chunk}`);
    const size = bytes.length / 4;
    return new Int32Array(size).map(
      (_, at) =>
        bytes[at] |
        (bytes[size + at] << 8) |
        (bytes[2 * size + at] << 16) |
        (bytes[3 * size + at] << 24),
    );
  });
}

/** Python counts characters; JavaScript counts an emoji or a rare ideograph as two. */
function unitCounter(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (characters) => characters;
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (characters) => units[characters] ?? text.length;
}

/** A document's verbatim text, and its marks in order. A mark with topic -1 is boilerplate. */
export async function readingOf(documents, place) {
  const chunk = documents.chunks.findIndex((first) => first > place) - 1;
  const [texts, numbers] = await Promise.all([textChunk(documents, chunk), markChunk(chunk)]);
  const inChunk = place - documents.chunks[chunk];
  const text = texts[inChunk];
  const units = unitCounter(text);
  const total = (numbers.length - texts.length) / 3;
  const first = numbers.subarray(0, inChunk).reduce((sum, count) => sum + count, texts.length);
  const marks = [];
  let end = 0;
  for (let at = first; at < first + numbers[inChunk]; at++) {
    const start = end + numbers[at];
    end = start + numbers[total + at];
    marks.push({ start: units(start), end: units(end), topic: numbers[2 * total + at] - 1 });
  }
  return { text, marks, units };
}
