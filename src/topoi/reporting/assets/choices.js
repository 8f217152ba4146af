// The reader's own work: names for topics, and which to keep. The browser remembers it if it may.
import { summary } from "./data.js";

export const choices = { names: {}, verdicts: {}, threshold: 0.2 };

function withStorage(use) {
  try {
    use(localStorage, `topoi-${summary.key}`);
  } catch {
    // Storage is refused in some private windows; the choices then last until the page closes.
  }
}

export function restoreChoices() {
  withStorage((storage, key) => Object.assign(choices, JSON.parse(storage.getItem(key))));
}

export function choose(change) {
  change(choices);
  withStorage((storage, key) => storage.setItem(key, JSON.stringify(choices)));
}

export function nameOf(topic) {
  return choices.names[topic] ?? summary.topics[topic].label;
}

/** The topics that were given the verdict "keep", or "discard". */
export function topicsTo(verdict) {
  return [...summary.topics.keys()].filter((topic) => choices.verdicts[topic] === verdict);
}
