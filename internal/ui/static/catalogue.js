// The sources, and the list of tools with its search and filters.

import { ask } from "./api.js";
import { badge, byId, count, el, empty, failure, fill } from "./dom.js";
import { tick } from "./picked.js";

let shown = "";

export async function showSources() {
  const { sources } = await ask("sources").catch(() => ({ sources: [] })); // The view says why.
  const chosen = new URLSearchParams(location.search).get("source");
  const state = JSON.stringify([sources, chosen]);
  if (state === shown) return; // Drawing it again would take away the focus, or a click.
  shown = state;
  const dearest = Math.max(1, ...sources.map((source) => source.tokens));
  const categories = [...new Set(sources.map((source) => source.category))];
  fill(byId("sources"), ...categories.flatMap((category) => [
    el("h2", {}, category || (categories.length > 1 ? "Other" : "Sources")),
    ...sources.filter((source) => source.category === category).map((source) =>
      el("a", { className: "source", href: source.name === chosen ? "/" : `/?source=${encodeURIComponent(source.name)}`, "aria-current": String(source.name === chosen) },
        el("strong", {}, source.name), source.mock && badge("mock"), badge(source.state),
        el("small", {}, source.tools ? `${count(source.tools, "tool")} · ${count(source.tokens, "token")}` : "No tools"),
        source.tools > 0 && el("meter", { max: dearest, value: source.tokens, "aria-label": "Cost in context" }),
        source.problem && el("small", { className: "problem" }, source.problem))),
  ]));
}

/** @param {import("./api.js").Row} tool @param {() => void} [changed] */
export const toolRow = (tool, changed) =>
  el("li", { className: tool.deprecated ? "deprecated" : "" }, tick(tool, changed),
    el("a", { href: `/tools/${encodeURIComponent(tool.name)}` },
      el("code", {}, ...tool.name.split(/(?<=_)/).flatMap((part) => [part, el("wbr", {})])), badge(tool.class), el("span", { className: "summary" }, tool.summary),
      el("small", { title: "Tokens in a model's context" }, tool.tokens.toLocaleString("en"))));

export async function catalogueView() {
  const { sources } = await ask("sources");
  const params = new URLSearchParams(location.search);
  /** @param {string} name @param {string} all @param {string[]} values */
  const filter = (name, all, values) =>
    el("select", { name, "aria-label": name, hidden: values.length < 2 && !params.get(name) }, el("option", { value: "" }, all),
      ...values.map((value) => el("option", { value, selected: value === params.get(name) }, value)));
  const search = el("input", { id: "search", name: "q", type: "search", value: params.get("q") ?? "", autocomplete: "off",
    placeholder: "Search as an agent would", "aria-label": "Search tools" });
  const form = el("form", { className: "filters", role: "search" }, search,
    filter("source", "All sources", sources.map((source) => source.name)),
    filter("tag", "All tags", [...new Set(sources.flatMap((source) => source.tags))]),
    filter("class", "All classes", ["read", "write", "destructive"]));
  const status = el("div", { className: "status heads", role: "status" });
  const list = el("ul", { className: "tools" });
  const more = el("button", { type: "button", hidden: true }, "Show more");

  let latest = 0;
  /** @param {number} offset */
  async function show(offset) {
    const turn = ++latest;
    const query = Object.fromEntries([...new FormData(form)].flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
    try {
      const { total, tools } = await ask("tools", { ...query, offset });
      if (turn !== latest) return;
      if (form.isConnected) history.replaceState(null, "", `/?${new URLSearchParams(query)}`.replace(/\?$/, ""));
      if (offset === 0) list.replaceChildren();
      list.append(...tools.map((tool) => toolRow(tool)));
      more.hidden = list.children.length >= total;
      const nothing = Object.keys(query).length ? "No tool matches. Try other words, or clear a filter." : "These sources have no tools.";
      fill(status, total ? count(total, "tool") : empty(nothing), total > 0 && el("small", {}, "Tokens"));
    } catch (error) {
      fill(status, failure(error));
    }
  }
  form.oninput = (event) => show(0).then(() => (event.target === search ? undefined : showSources()));
  more.onclick = () => show(list.children.length);
  form.onsubmit = (event) => event.preventDefault();
  search.onkeydown = async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    await show(0); // The list may still be that of fewer letters.
    if (form.isConnected) list.querySelector("a")?.click();
  };

  const view = el("div", {}, form, status, list, more);
  view.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    const stops = [search, ...list.querySelectorAll("a")];
    stops[stops.findIndex((stop) => stop === event.target || stop.previousSibling === event.target) + step]?.focus();
  };
  await show(0);
  setTimeout(() => search.focus());
  return [view];
}
