// Calls every tool of `agents mcp` through the official client, which checks each message against the
// protocol's schemas. Usage: node client.js AGENTS_PROGRAM MACHINE_NAME

import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const [command, node] = process.argv.slice(2);
const env = /** @type {Record<string, string>} */ (process.env);
const client = new Client({ name: "typescript", version: "1" });
client.onerror = (error) => assert.fail(error);
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env }));
assert.equal(client.getServerVersion()?.name, "agents");
assert.match(client.getInstructions() ?? "", /context/);
await client.ping();

// From here on, the client also checks structured output against any output schema in the list.
const { tools } = await client.listTools();
const uncalled = new Set(tools.map((tool) => tool.name));
const schemas = new AjvJsonSchemaValidator();

/**
 * @param {string} name
 * @param {Record<string, unknown>} input
 * @returns {Promise<Record<string, any>>} the structured output
 */
async function call(name, input) {
  const tool = tools.find((listed) => listed.name === name);
  assert(tool, `${name} is not listed`);
  assert.equal(schemas.getValidator(tool.inputSchema)(input).errorMessage, undefined);
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
  assert(!result.isError && result.structuredContent, JSON.stringify(result));
  assert(result.content[0].type === "text");
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  uncalled.delete(name);
  return result.structuredContent;
}

const first = await call("task_add", { title: "Mix the glaze", priority: "high" });
const second = await call("task_add", { title: "Fire the kiln", blocked_by: [first.id] });
assert.equal((await call("task_list", { ready: true })).tasks.length, 1);
assert.equal((await call("task_brief", {})).ready.total, 1);
assert.match((await call("task_claim", { id: first.id })).claim.by, /^typescript-/);
assert.equal((await call("task_edit", { id: first.id, status: "done" })).unblocked[0].id, second.id);
assert.equal((await call("task_show", { id: first.id })).status, "done");

const { id } = await call("knowledge_add", { title: "Kiln", body: "Cone six.", recall: "always" });
await call("knowledge_edit", { id, find: "six", replace: "ten" });
assert.equal((await call("knowledge_show", { id })).source, "typescript");
assert.match((await call("context", { query: "kiln" })).text, /Cone ten/);
assert.equal((await call("search", { query: "cone" })).hits[0].id, id);
await call("knowledge_retire", { ids: [id], status: "deprecated" });
assert.deepEqual((await call("knowledge_list", {})).notes, []);

const job = await call("job_propose", { node, command: ["true"] });
assert.equal((await call("job_show", { id: job.id })).status, "proposed");

await call("team", { action: "join", team: "kiln", name: "ada" });
await call("team", { action: "join", team: "kiln", name: "bo" });
const sent = await call("msg_send", { to: ["ada"], body: "Is it hot?" });
assert.match((await call("msg_inbox", { as: "ada" })).messages, /> Is it hot/);
assert.match((await call("msg_history", { id: sent.id })).body, /from bo/);

assert.deepEqual((await call("skill", {})).skills, []);

assert.equal((await client.callTool({ name: "task_show", arguments: { id: "none" } })).isError, true);
await assert.rejects(client.callTool({ name: "job_approve", arguments: { id: job.id } }), /no tool/);
assert.deepEqual([...uncalled], []);
await client.close();
