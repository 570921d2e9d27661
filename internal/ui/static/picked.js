// The ticked tools: their cost, and how to give an agent just those.

import { ask } from "./api.js";
import { toolRow } from "./catalogue.js";
import { byId, copyable, count, el, empty, fill } from "./dom.js";

/** Tokens by the tool's name. @type {Map<string, number>} */
const picked = new Map(JSON.parse(sessionStorage.getItem("picked") ?? "[]"));

export function showTotal() {
  const tokens = [...picked.values()].reduce((sum, n) => sum + n, 0);
  byId("picked-total").textContent = picked.size ? `${picked.size} · ${count(tokens, "token")}` : "";
}

/** @param {import("./api.js").Row} tool @param {() => void} [changed] */
export function tick(tool, changed) {
  const box = el("input", { type: "checkbox", checked: picked.has(tool.name), "aria-label": `Pick ${tool.name}` });
  box.onchange = () => {
    if (box.checked) picked.set(tool.name, tool.tokens);
    else picked.delete(tool.name);
    sessionStorage.setItem("picked", JSON.stringify([...picked]));
    showTotal();
    changed?.();
  };
  return box;
}

export async function pickedView() {
  const recipes = el("div", {});
  async function show() {
    const { tools, profile, command } = await ask("pick", { names: [...picked.keys()] });
    if (tools.length === 0) fill(recipes, empty("Nothing is picked. Tick ", el("a", { href: "/" }, "tools"), " to see what they cost, and to give an agent only those."));
    else fill(recipes,
      el("h2", {}, "As a profile"), el("p", {}, "Add it to ", el("code", {}, "skillet.yaml"), ", and serve with ", el("code", {}, "--profile picked"), "."), copyable(profile),
      el("h2", {}, "As a skill"), copyable(command));
    return tools;
  }
  const tools = await show();
  return [el("h1", {}, "Picked tools"), el("ul", { className: "tools" }, ...tools.map((tool) => toolRow(tool, show))), recipes];
}
