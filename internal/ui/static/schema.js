// Reading a JSON Schema, and showing it as a tree.

import { el } from "./dom.js";

/** @typedef {import("./api.js").Schema} Schema */

/**
 * Follows local references, and sees through a union whose only other choice is null.
 * @param {Schema} schema @param {Schema} root
 * @returns {Schema}
 */
export function plain(schema, root) {
  for (let hops = 0; hops < 32 && schema instanceof Object; hops++) {
    const { $ref, anyOf, oneOf, allOf, ...own } = schema;
    const choices = branches(schema).filter((branch) => branch?.type !== "null");
    /** @type {any} */
    let target = choices.length === 1 ? choices[0] : undefined;
    if ($ref?.startsWith("#")) {
      target = $ref.split("/").slice(1).reduce((/** @type {any} */ at, step) => at?.[step.replaceAll("~1", "/").replaceAll("~0", "~")], root);
    }
    if (!target) return schema;
    schema = { ...target, ...own };
  }
  return {};
}

/** @param {Schema} schema */
export const branches = (schema) => [schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []].flat();

/** Its types other than null. @param {Schema} schema */
export const typesOf = (schema) => [schema.type ?? (schema.properties ? "object" : [])].flat().filter((type) => type !== "null");

/** @param {Schema} schema @param {Schema} root @returns {string} */
export function typeName(schema, root, depth = 0) {
  schema = plain(schema, root);
  if (depth > 3) return "…";
  if ("const" in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return schema.enum.slice(0, 12).map((value) => JSON.stringify(value)).join(" | ") + (schema.enum.length > 12 ? " | …" : "");
  if (schema.items) return `list of ${typeName(schema.items, root, depth + 1)}`;
  const names = typesOf(schema).length ? typesOf(schema) : branches(schema).map((branch) => typeName(branch, root, depth + 1));
  return [...new Set(names)].join(" | ") || "any";
}

/** @param {Schema} schema @param {Schema} root @returns {[string, Schema, boolean][]} */
function parts(schema, root) {
  schema = plain(schema, root);
  if (schema.items) schema = plain(schema.items, root);
  if (schema.properties) return Object.entries(schema.properties).map(([name, part]) => [name, part, [schema.required].flat().includes(name)]);
  const objects = branches(schema).filter((branch) => plain(branch, root).properties);
  return objects.map((branch, i) => [plain(branch, root).title ?? `choice ${i + 1}`, branch, false]);
}

/** A level is built when it is opened, since schemas recurse. @param {Schema} schema @param {Schema} root @returns {HTMLElement} */
export function tree(schema, root) {
  return el("ul", { className: "tree" }, ...parts(schema, root).map(([name, part, required]) => {
    const { description, default: usual } = plain(part, root);
    const line = [
      el("code", {}, name), required && el("span", { className: "required" }, "required"),
      el("small", {}, typeName(part, root) + (usual === undefined ? "" : `, default ${JSON.stringify(usual)}`)),
      description && el("p", {}, String(description)),
    ];
    if (parts(part, root).length === 0) return el("li", {}, ...line);
    const level = el("details", {}, el("summary", {}, ...line));
    level.addEventListener("toggle", () => level.append(tree(part, root)), { once: true });
    return el("li", {}, level);
  }));
}
