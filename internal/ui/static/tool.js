// A tool's page: what the model gets, and a form to try it.

import { ask } from "./api.js";
import { badge, copyable, count, el, empty, failure, fill, load } from "./dom.js";
import { objectControl, showProblems } from "./form.js";
import { tick } from "./picked.js";
import { resultView } from "./result.js";
import { plain, tree } from "./schema.js";

/** @typedef {import("./api.js").Tool} Tool */

/** @param {string} name */
export async function toolView(name) {
  const tool = await ask("tool", { name });
  const root = tool.schema ?? {};
  const takesArguments = Object.keys(plain(root, root).properties ?? {}).length > 0;
  return [
    el("div", { className: "title" }, el("h1", {}, tool.name), badge(tool.class), tool.deprecated && badge("deprecated"), el("label", {}, tick(tool), "Pick")),
    el("p", { className: "status" }, [tool.source, tool.operation, count(tool.tokens, "token")].filter(Boolean).join(" · ")),
    el("div", { className: "columns" },
      el("section", {},
        // The server has made this from Markdown, with all else escaped.
        tool.html ? el("div", { className: "prose", innerHTML: tool.html }) : empty("It has no description."),
        el("h2", {}, "Arguments"), takesArguments ? tree(root, root) : empty("It takes none."),
        tool.answer && el("h2", {}, "Answer"), tool.answer && el("pre", {}, tool.answer),
        el("h2", {}, "Lint"), load(el("div", {}), () => findings(name)),
        el("h2", {}, "From a shell"), copyable(tool.command),
        el("details", {}, el("summary", {}, "The exact JSON that the model gets"), copyable(tool.definition))),
      trial(tool, root)),
  ];
}

/** @param {string} name */
async function findings(name) {
  const { findings } = await ask("findings", { name });
  if (findings.length === 0) return [empty("No findings.")];
  return findings.map(({ severity, message, rule, file, line }) =>
    el("p", { className: "finding" }, badge(severity), ` ${message} `, el("small", {}, file ? `${rule} · ${file}:${line}` : rule)));
}

/** Asks before a call that may change something. @param {Tool} tool @param {string} shown @returns {Promise<boolean>} */
function agreed(tool, shown) {
  const harm = { write: "It changes something.", destructive: "It may destroy something for good." }[tool.class] ?? "The policy asks you to confirm it.";
  const dialog = el("dialog", { "aria-label": "Confirm the call" }, el("h2", {}, `Run ${tool.name}?`), el("p", {}, harm), el("pre", {}, shown));
  /** @param {string} value @param {string} className */
  const button = (value, className) => el("button", { className, autofocus: !className, onclick: () => dialog.close(value) }, value);
  dialog.append(el("div", { className: "actions" }, button("Cancel", ""), button("Run it", `primary ${tool.class}`)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "Run it"))));
}

/** @param {Tool} tool @param {import("./api.js").Schema} root */
function trial(tool, root) {
  const fields = objectControl(plain(root, root), root);
  const raw = el("textarea", { className: "raw", hidden: true, spellcheck: false, "aria-label": "Arguments as JSON" });
  const asJSON = el("input", { type: "checkbox" });
  asJSON.onchange = async () => {
    const typed = await fields.json("");
    if (asJSON.checked) raw.value = typed && typed !== "{}" ? typed : raw.value || tool.example;
    [raw.hidden, fields.element.hidden] = [!asJSON.checked, asJSON.checked];
  };
  const run = el("button", { className: "primary" }, "Run");
  const form = el("form", { noValidate: true }, fields.element, raw, el("div", { className: "actions" }, run, el("label", {}, asJSON, "Raw JSON")));
  const outcome = el("div", { className: "outcome" });
  form.onkeydown = (event) => {
    const inText = event.target instanceof HTMLTextAreaElement && event.target !== raw && !event.shiftKey;
    if (event.key !== "Enter" || event.isComposing || !(inText || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  /** @param {object} request */
  function send(request) {
    fill(outcome, el("p", { className: "loading", role: "status" }, "Running…"));
    return ask("call", request).finally(() => fill(outcome));
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (run.ariaDisabled) return;
    run.ariaDisabled = "true";
    try {
      const request = { name: tool.name, arguments: asJSON.checked ? raw.value : await fields.json("") };
      let answer = await send(request);
      showProblems(form, "problems" in answer ? answer.problems : []);
      if ("confirm" in answer && (await agreed(tool, answer.confirm))) answer = await send({ ...request, confirmed: true });
      fill(outcome, ...("blocks" in answer ? resultView(answer) : [empty("Nothing was sent.")]));
      if ("blocks" in answer) outcome.scrollIntoView({ block: "nearest" });
    } catch (error) {
      fill(outcome, failure(error));
    }
    run.ariaDisabled = null;
  };
  return el("section", { className: "trial" }, el("h2", {}, "Try it"), form, outcome);
}
