// Showing what a call, a resource or a prompt gave.

import { badge, copyable, el, empty } from "./dom.js";

/** @param {import("./api.js").Block} block */
function blockView({ text, data, mimeType = "", uri }) {
  if (!data) return copyable(text || uri || "");
  if (/^image\/[\w.+-]+$/.test(mimeType)) return el("img", { src: `data:${mimeType};base64,${data}`, alt: `The image that came back (${mimeType})` });
  if (/^audio\/[\w.+-]+$/.test(mimeType)) return el("audio", { src: `data:${mimeType};base64,${data}`, controls: true });
  return el("a", { href: `data:application/octet-stream;base64,${data}`, download: "result" }, `Save the bytes (${mimeType})`);
}

/** @param {import("./api.js").Result} result */
export const resultView = ({ blocks, isError, ms, status, sent }) => [
  el("p", { className: "status", role: "status" }, badge(isError ? "failed" : "ok"), status ? ` HTTP ${status} · ${ms} ms` : ` ${ms} ms`),
  ...(blocks.length ? blocks.map(blockView) : [empty("The result is empty.")]),
  sent && el("details", {}, el("summary", {}, status ? "HTTP request" : "Messages"), copyable(sent)),
];
