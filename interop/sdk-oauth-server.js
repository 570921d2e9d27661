// An MCP server behind OAuth, all from the official TypeScript SDK: its auth router, its
// demo provider and its bearer check. It prints its URL, and a line for each revocation.
//
//   node sdk-oauth-server.js

import { once } from "node:events";
import { createServer } from "node:http";

import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */

const app = createMcpExpressApp();
const listener = createServer(app).listen(0, "127.0.0.1");
await once(listener, "listening");
const issuerUrl = new URL(`http://127.0.0.1:${/** @type {AddressInfo} */ (listener.address()).port}`);
const resourceServerUrl = new URL("/mcp", issuerUrl);

class Provider extends DemoInMemoryAuthProvider {
  /**
   * @param {unknown} _client
   * @param {{token: string}} request
   */
  async revokeToken(_client, { token }) {
    const { scopes } = await this.verifyAccessToken(token);
    console.log(`revoked ${scopes}`);
  }
}
const provider = new Provider((resource) => resource?.href === resourceServerUrl.href);

/**
 * @param {IncomingMessage & {body: unknown}} request
 * @param {ServerResponse} response
 */
async function serve(request, response) {
  const server = new McpServer({ name: "guarded", version: "1.0.0" });
  server.registerTool("whoami", { description: "Show the caller's scopes and token." }, ({ authInfo }) => ({
    content: [{ type: "text", text: `${authInfo?.scopes} ${authInfo?.token}` }],
  }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
}

app.use(mcpAuthRouter({ provider, issuerUrl, resourceServerUrl, scopesSupported: ["mcp:tools"] }));
app.all("/mcp", requireBearerAuth({ verifier: provider, resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resourceServerUrl) }), serve);
console.log(`serving ${resourceServerUrl}`);
