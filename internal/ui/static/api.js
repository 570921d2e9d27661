// The server's API, and its types.

/**
 * @typedef {{name: string, category: string, state: string, problem: string, mock: boolean, tools: number, tokens: number, tags: string[]}} Source
 * @typedef {{name: string, summary: string, operation: string, class: string, deprecated: boolean, source: string, tokens: number}} Row
 * @typedef {Row & {html: string, schema: Schema, definition: string, answer: string, example: string, command: string}} Tool
 * @typedef {{path: string, message: string}} Problem
 * @typedef {{text: string, uri?: string, mimeType?: string, data?: string | null}} Block
 * @typedef {{blocks: Block[], isError: boolean, ms: number, status?: number, sent?: string}} Result
 * @typedef {{name: string, title?: string, description?: string, uri?: string, uriTemplate?: string,
 *   arguments?: {name: string, description?: string, required?: boolean}[]}} Offer
 * @typedef {{time: string, caller: string, tool: string, arguments: string, decision: string, outcome: string, duration_ms: number, bytes: number}} Call
 * @typedef {{$ref?: string, type?: string | string[], title?: string, description?: string, format?: string, contentEncoding?: string,
 *   enum?: unknown[], const?: unknown, default?: unknown, examples?: unknown[], required?: string[],
 *   properties?: Record<string, Schema>, items?: Schema, anyOf?: Schema[], oneOf?: Schema[], allOf?: Schema[]}} Schema
 * @typedef {{
 *   sources: {sources: Source[]},
 *   tools: {total: number, tools: Row[]},
 *   tool: Tool,
 *   findings: {findings: {rule: string, severity: string, message: string, file?: string, line?: number}[]},
 *   call: Result | {problems: Problem[]} | {confirm: string},
 *   offers: {resources: Offer[], prompts: Offer[]},
 *   fetch: Result,
 *   pick: {tools: Row[], profile: string, command: string},
 *   activity: {calls: Call[]},
 * }} Answers
 */

// The token comes in the fragment, which no server sees, and is kept so that a tool's URL opens in another tab.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.search);
}

/**
 * @template {keyof Answers} K
 * @param {K} name
 * @param {object} request
 * @returns {Promise<Answers[K]>}
 */
export async function ask(name, request = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error("skillet ui is not answering. Start it again, and open the link that it prints.");
  });
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error[0].toUpperCase() + answer.error.slice(1));
  return answer;
}
