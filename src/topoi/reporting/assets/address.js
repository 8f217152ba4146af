// Every view has an address, such as #/topic?n=3, so that links and the back button work.

export function address(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function currentAddress() {
  const [, view, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(view, parameters) {
  location.hash = address(view, parameters);
}

/** Draw the present view again, keeping its scroll position and focus. */
export function redraw() {
  window.dispatchEvent(new Event("redraw"));
}
