// A form made from a schema. Values are joined as JSON text, so that numbers keep their digits.

import { el } from "./dom.js";
import { branches, plain, typeName, typesOf } from "./schema.js";

/**
 * @typedef {import("./api.js").Schema} Schema
 * @typedef {{element: HTMLElement, json: (path: string) => Promise<string | undefined>}} Control undefined means left out
 */

/** @param {string} text */
function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {Schema} schema @param {Schema} root @param {boolean} required @returns {Control} */
function control(schema, root, required) {
  // OData's documents write "or null" as a choice of any object. Raw JSON can still give one.
  const shaped = branches(schema).map((branch) => plain(branch, root)).filter((branch) => branch.properties || String(typesOf(branch)) !== "object");
  if (!schema.properties && shaped.length === 1 && (shaped[0].properties || shaped[0].enum)) schema = shaped[0];
  const types = typesOf(schema);
  const only = types.length === 1 && types[0];
  const values = "const" in schema ? [schema.const] : (schema.enum ?? (only === "boolean" && [true, false]));
  if (Array.isArray(values)) return choice(values);
  if (only === "object" && Object.keys(schema.properties ?? {}).length) return nested(schema, root, required);
  if (only === "array") return list(plain(schema.items ?? {}, root), root);
  if (schema.contentEncoding === "base64") return upload(Boolean(schema.description?.includes(";name=")));

  const hint = schema.default ?? schema.examples?.[0];
  const placeholder = hint === undefined ? (only === "object" ? "JSON" : only ? "" : "JSON or text") : typeof hint === "string" ? hint : JSON.stringify(hint);
  const input = only === "integer" || only === "number" ? el("input", { placeholder, inputMode: "decimal" }) : el("textarea", { placeholder, rows: 1, spellcheck: false });
  // What is not JSON goes as a string, and the server says whether that will do.
  return { element: input, json: async () => (input.value === "" ? undefined : only !== "string" && isJSON(input.value) ? input.value : JSON.stringify(input.value)) };
}

/** @param {unknown[]} values @returns {Control} */
function choice(values) {
  const select = el("select", {}, el("option", { value: "" }), ...values.map((value) => el("option", { value: JSON.stringify(value) }, typeof value === "string" ? value : JSON.stringify(value))));
  return { element: select, json: async () => select.value || undefined };
}

/** @param {boolean} named whether the tool takes a data URI, which keeps the file's name @returns {Control} */
function upload(named) {
  const input = el("input", { type: "file" });
  async function json() {
    const file = input.files?.[0];
    if (!file) return undefined;
    const reader = new FileReader();
    await new Promise((resolve, reject) => {
      reader.onload = resolve;
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });
    const base64 = String(reader.result).split(",")[1] ?? "";
    return JSON.stringify(named ? `data:${file.type};name=${encodeURIComponent(file.name)};base64,${base64}` : base64);
  }
  return { element: input, json };
}

/** Its fields are built when it is opened, since schemas recurse. @param {Schema} schema @param {Schema} root @param {boolean} required @returns {Control} */
function nested(schema, root, required) {
  /** @type {Control | undefined} */
  let inner;
  const element = el("details", { className: "nested" }, el("summary", {}, "Fields"));
  element.addEventListener("toggle", () => element.append((inner = objectControl(schema, root)).element), { once: true });
  setTimeout(() => (element.open ||= required && !element.closest(".nested .nested .nested .nested")));
  return { element, json: async (path) => ((await inner?.json(path))?.replace(/^\{\}$/, required ? "{}" : "") || undefined) };
}

/** @param {Schema} item @param {Schema} root @returns {Control} */
function list(item, root) {
  /** @type {Set<Control>} */
  const items = new Set();
  const add = el("button", { type: "button" }, "Add");
  add.onclick = () => {
    const entry = slot(control(item, root, true));
    entry.element.querySelector(":scope > :is(input, select, textarea)")?.setAttribute("aria-label", "Item");
    const remove = el("button", { type: "button" }, "Remove");
    const row = el("div", { className: "item" }, entry.element, remove);
    remove.onclick = () => (items.delete(entry), row.remove(), add.focus());
    items.add(entry);
    add.before(row);
    /** @type {HTMLElement | null} */ (row.querySelector("input, select, textarea, summary"))?.focus();
  };
  async function json(/** @type {string} */ path) {
    const texts = [];
    for (const entry of items) {
      const text = await entry.json(`${path}[${texts.length}]`);
      if (text !== undefined) texts.push(text);
    }
    return texts.length ? `[${texts.join(",")}]` : undefined;
  }
  return { element: el("div", { className: "list" }, add), json };
}

/** Wraps a control in an element that knows its path, where a problem with it can be shown. @param {Control} inner @returns {Control} */
function slot(inner) {
  const element = el("div", { className: "slot" }, inner.element);
  return { element, json: (path) => inner.json((element.dataset.path = path)) };
}

let serial = 0;

/** The fields of an object, the required ones first. @param {Schema} schema @param {Schema} root @returns {Control} */
export function objectControl(schema, root) {
  const needed = [schema.required ?? []].flat();
  const fields = Object.entries(schema.properties ?? {})
    .sort(([a], [b]) => Number(needed.includes(b)) - Number(needed.includes(a)))
    .map(([name, written]) => {
      const property = plain(written, root);
      const inner = control(property, root, needed.includes(name));
      const field = slot(inner);
      inner.element.id = `field-${++serial}`;
      field.element.prepend(el("label", { htmlFor: inner.element.id, title: String(property.description ?? "") },
        el("code", {}, name), needed.includes(name) && el("span", { className: "required" }, "required"), !property.enum && el("small", {}, typeName(property, root))));
      return { name, field };
    });
  async function json(/** @type {string} */ path) {
    const members = [];
    for (const { name, field } of fields) {
      const text = await field.json(path ? `${path}.${name}` : name);
      if (text !== undefined) members.push(`${JSON.stringify(name)}: ${text}`);
    }
    return `{${members.join(", ")}}`;
  }
  return { element: el("div", { className: "fields" }, ...fields.map(({ field }) => field.element)), json };
}

/** Shows each problem at the nearest field that it concerns, or else at the form's end. @param {HTMLElement} form @param {import("./api.js").Problem[]} problems */
export function showProblems(form, problems) {
  form.querySelectorAll(".failure").forEach((old) => old.remove());
  form.querySelectorAll("[aria-invalid]").forEach((old) => old.removeAttribute("aria-invalid"));
  const slots = [.../** @type {NodeListOf<HTMLElement>} */ (form.querySelectorAll("[data-path]"))].filter((place) => !place.closest("[hidden]"));
  for (const { path, message } of problems) {
    const place = slots.findLast(({ dataset }) => [".", "["].some((step) => `${path}.`.startsWith(dataset.path + step)));
    place?.querySelector(":scope > :is(input, select, textarea)")?.setAttribute("aria-invalid", "true");
    (place ?? form).append(el("p", { className: "failure", role: "alert" }, `${path || "The arguments"} ${message}`));
  }
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus();
}
