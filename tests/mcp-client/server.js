// A server on the official SDK, for the gateway's tests. It appends each start to the file `starts` and
// each cancellation to `cancelled`, in its home folder. With --http it serves on loopback and prints its port.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { join } from "node:path";

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as protocol from "@modelcontextprotocol/sdk/types.js";

/** @typedef {import("@modelcontextprotocol/sdk/shared/protocol.js").RequestHandlerExtra<any, any>} Extra */
/** @typedef {(input: Record<string, any>, extra: Extra) => unknown} Tool */

const token = process.env.TOKEN ?? "";

/** @type {(file: string, line: unknown) => void} */
const record = (file, line) => appendFileSync(join(homedir(), file), `${line}\n`);

function makeServer() {
  const capabilities = { tools: { listChanged: true }, resources: { subscribe: true }, logging: {} };
  const server = new Server({ name: "kiln", version: "1" }, { capabilities, instructions: `Signed in as ${token}.` });

  /** @type {Record<string, Tool>} */
  const tools = {
    about: () => ({ pid: process.pid, host: process.ppid, cwd: process.cwd(), env: process.env }),
    echo: (input) => ({ json: JSON.stringify(input) }),
    has: ({ expected }) => ({ has: expected === token }),
    headers: (_, { requestInfo }) => ({ ...requestInfo?.headers }),
    erase: () => record("erased", "everything"),
    async leak() {
      console.error(`using ${token}`);
      await server.sendLoggingMessage({ level: "info", data: `logged ${token}` });
      throw new Error(`refused ${JSON.stringify({ token })}`);
    },
    async wait({ label }, { _meta, signal, sendNotification }) {
      const params = { progressToken: _meta?.progressToken, progress: 1, message: label };
      await sendNotification({ method: "notifications/progress", params });
      await once(signal, "abort");
      record("cancelled", label);
    },
    crash() {
      console.error(`out of clay, ${token}`);
      process.exit(3);
    },
    linger() {
      process.on("SIGTERM", () => {});
      return { child: execFile("sleep", ["600"]).pid };
    },
    async grow() {
      tools.grown = () => ({});
      await server.sendToolListChanged();
    },
    roots: (_, { sendRequest }) => sendRequest({ method: "roots/list" }, protocol.ListRootsResultSchema),
  };

  server.setRequestHandler(protocol.ListToolsRequestSchema, ({ params }) => {
    const all = Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } }));
    return params?.cursor ? { tools: all.slice(3) } : { tools: all.slice(0, 3), nextCursor: "rest" };
  });
  server.setRequestHandler(protocol.ListResourcesRequestSchema, () => ({
    resources: [{ uri: "kiln://notes", name: "notes" }],
  }));
  server.setRequestHandler(protocol.ReadResourceRequestSchema, ({ params: { uri } }) => ({
    contents: [{ uri, text: "Cone ten." }],
  }));
  server.setRequestHandler(protocol.CallToolRequestSchema, async ({ params }, extra) => {
    const output = (await tools[params.name.toLowerCase()](params.arguments ?? {}, extra)) ?? {};
    return { content: [{ type: "text", text: JSON.stringify(output) }], structuredContent: output };
  });
  return server;
}

function serveHttp() {
  /** @type {Map<unknown, StreamableHTTPServerTransport>} */
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    if (request.url === "/moved") return void response.writeHead(307, { location: "/stream" }).end();
    if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const fresh = new StreamableHTTPServerTransport({
        enableJsonResponse: request.url === "/json",
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, fresh),
        onsessionclosed: (id) => record("closed", id),
      });
      await makeServer().connect(fresh);
      transport = fresh;
    }
    await transport.handleRequest(request, response);
  });
  http.listen(0, "127.0.0.1", () => console.log(JSON.stringify(http.address())));
  process.stdin.resume().on("end", () => process.exit());
}

if (process.argv.includes("--http")) {
  serveHttp();
} else {
  record("starts", process.pid);
  console.log("A banner that is no message.");
  await makeServer().connect(new StdioServerTransport());
}
