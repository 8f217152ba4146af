// The frame of the page, and the way from an address to its view.
import { address, currentAddress, go } from "./address.js";
import { associationsView } from "./associations.js";
import { restoreChoices, topicsTo } from "./choices.js";
import { loadSummary, summary } from "./data.js";
import { documentsView, readingListView } from "./documents.js";
import { fill, h } from "./dom.js";
import { makingView } from "./making.js";
import { overview } from "./overview.js";
import { documentView } from "./reader.js";
import { topicView } from "./topic.js";

const VIEWS = new Map([
  ["", { draw: overview, tab: "Overview" }],
  ["topic", { draw: topicView, under: "" }],
  ["documents", { draw: documentsView, tab: "Documents" }],
  ["document", { draw: documentView, under: "documents" }],
  ["list", { draw: readingListView, tab: "Reading list" }],
  ["associations", { draw: associationsView, tab: "Associations" }],
  ["making", { draw: makingView, tab: "How it was made" }],
]);

const stage = document.querySelector("main");
let latestDrawing = 0;
let lastView = null;

function drawFrame(view) {
  const current = VIEWS.get(view)?.under ?? view;
  const decided = topicsTo("keep").length + topicsTo("discard").length;
  const tabs = [...VIEWS]
    .filter(([, { tab }]) => tab)
    .map(([name, { tab }]) =>
      h(
        "a",
        { href: address(name), "aria-current": name === current && "page" },
        tab,
        name === "list" &&
          decided > 0 &&
          h("span.tag", { title: "Topics kept or discarded" }, decided),
      ),
    );
  const input = h("input", {
    type: "search",
    placeholder: "Search documents",
    "aria-label": "Search documents",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go("documents", { q: input.value });
  };
  fill(
    document.querySelector("header"),
    h("button.skip", { type: "button", onclick: () => stage.focus() }, "Skip to content"),
    h("a.brand", { href: address("") }, "topoi"),
    h("nav", { "aria-label": "Views" }, tabs),
    h("form", { role: "search", onsubmit }, input),
  );
}

async function contentOf(view, parameters) {
  try {
    if (!VIEWS.has(view)) throw new Error("This page has no view at that address.");
    return await VIEWS.get(view).draw(parameters);
  } catch (error) {
    return [h("h1", "Nothing to show"), h("p.absent", error.message)];
  }
}

async function show(event) {
  const drawing = ++latestDrawing;
  const { view, parameters } = currentAddress();
  const { id, name } = document.activeElement ?? {};
  const inPlace = event?.type === "redraw";
  const scroll = inPlace ? scrollY : history.state?.scroll;
  stage.setAttribute("aria-busy", "true");
  const content = await contentOf(view, parameters);
  if (drawing !== latestDrawing) return;
  drawFrame(view);
  // Charts are drawn a moment later; until then the old height holds the scroll position.
  stage.style.minHeight = scroll ? `${scroll + innerHeight}px` : "";
  fill(stage, content).setAttribute("aria-busy", "false");
  const heading = stage.querySelector("h1");
  document.title = view ? `${heading.lastChild.textContent} · ${summary.title}` : summary.title;
  const control = id ? document.getElementById(id) : document.getElementsByName(name)[0];
  if (event) ((view === lastView && control) || stage).focus({ preventScroll: true });
  lastView = view;
  scrollTo(0, scroll ?? 0);
  const target = stage.querySelector(".target");
  if (scroll === undefined && target?.getBoundingClientRect().top > 0.7 * innerHeight) {
    target.scrollIntoView({ block: "center" });
  }
}

async function begin() {
  await loadSummary();
  restoreChoices();
  document.querySelector("footer").textContent =
    `${summary.textNotice} It works offline and sends nothing anywhere.`;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("redraw", show);
  addEventListener("click", (event) => {
    if (event.target.closest("a[href^='#']")) history.replaceState({ scroll: scrollY }, "");
  });
  await show();
}

begin();
