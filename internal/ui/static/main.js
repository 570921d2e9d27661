// Routes between the views, each of which has its own URL.

import { activityView } from "./activity.js";
import { catalogueView, showSources } from "./catalogue.js";
import { byId, el, fill, load } from "./dom.js";
import { offersView } from "./offers.js";
import { pickedView, showTotal } from "./picked.js";
import { toolView } from "./tool.js";

function route() {
  const path = location.pathname;
  const tool = path.startsWith("/tools/") && decodeURIComponent(path.slice("/tools/".length));
  /** @type {Record<string, () => Promise<import("./dom.js").Child[]>>} */
  const views = { "/offers": offersView, "/picked": pickedView, "/activity": activityView };
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === (tool ? "/" : path) ? "page" : null;
  }
  document.title = tool ? `${tool} · Skillet` : "Skillet";
  // Each visit has an element of its own, so a slow answer cannot land on a later view.
  fill(byId("view"), load(el("div", {}), tool ? () => toolView(tool) : (views[path] ?? catalogueView)));
  showSources();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.origin !== location.origin || link.download || link.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  route();
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || (event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select"))) return;
  event.preventDefault();
  if (location.pathname === "/") byId("search")?.focus();
  else document.querySelector("a")?.click();
});

addEventListener("popstate", route);
addEventListener("hashchange", () => location.reload()); // A new launch's link, pasted into this tab.
setInterval(() => document.hidden || showSources(), 5000);
showTotal();
route();
