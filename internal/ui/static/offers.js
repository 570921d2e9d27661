// Resources to read and prompts to fill in.

import { ask } from "./api.js";
import { el, empty, load } from "./dom.js";
import { resultView } from "./result.js";

/**
 * @param {import("./api.js").Offer} offer
 * @param {string} verb
 * @param {{name: string, value?: string, description?: string, required?: boolean}[]} inputs
 * @param {(values: Record<string, string>) => object} request
 */
function card(offer, verb, inputs, request) {
  const outcome = el("div", { className: "outcome" });
  const form = el("form", {},
    ...inputs.map(({ name, value = "", description = "", required = false }) =>
      el("label", { className: "slot" }, el("code", {}, name), required && el("span", { className: "required" }, "required"), el("input", { name, value, required, placeholder: description }))),
    el("button", { className: "primary" }, verb));
  form.onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries([...new FormData(form)].flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
    load(outcome, async () => {
      const result = await ask("fetch", request(values));
      requestAnimationFrame(() => outcome.scrollIntoView({ block: "nearest" }));
      return resultView(result);
    });
  };
  return el("details", { className: "offer" },
    el("summary", {}, el("code", {}, offer.uri ?? offer.uriTemplate ?? offer.name), el("span", { className: "summary" }, offer.description ?? offer.title)), form, outcome);
}

export async function offersView() {
  const { resources, prompts } = await ask("offers");
  return [
    el("h1", {}, "Resources"), resources.length === 0 && empty("These sources have no resources."),
    ...resources.map((offer) => card(offer, "Read", offer.uri ? [] : [{ name: "uri", value: offer.uriTemplate, required: true }], ({ uri = offer.uri }) => ({ uri }))),
    el("h1", {}, "Prompts"), prompts.length === 0 && empty("These sources have no prompts."),
    ...prompts.map((offer) => card(offer, "Get", offer.arguments ?? [], (values) => ({ prompt: offer.name, arguments: values }))),
  ];
}
