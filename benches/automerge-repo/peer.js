// One process of an automerge-repo setup that does the same work as two nodes and a relay.
//
//   server DIR              prints its port
//   writer DIR PORT         prints a document's URL, then adds a task for each line that it reads
//   watcher DIR PORT URL    prints a line when it has the document, and one for each change

import { createInterface } from "node:readline";
import { Repo } from "@automerge/automerge-repo";
import {
  WebSocketClientAdapter,
  WebSocketServerAdapter,
} from "@automerge/automerge-repo-network-websocket";
import { NodeFSStorageAdapter } from "@automerge/automerge-repo-storage-nodefs";
import { WebSocketServer } from "ws";

const [role, dir, port, url] = process.argv.slice(2);
const storage = new NodeFSStorageAdapter(dir);

if (role === "server") {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const network = [new WebSocketServerAdapter(server)];
  const repo = new Repo({ storage, network, sharePolicy: async () => false });
  server.on("listening", () => console.log(server.address().port));
  server.on("close", () => repo.shutdown());
} else {
  const network = [new WebSocketClientAdapter(`ws://127.0.0.1:${port}`)];
  const repo = new Repo({ storage, network });
  await repo.networkSubsystem.whenReady();
  if (role === "writer") {
    const handle = repo.create({ tasks: [] });
    console.log(handle.url);
    for await (const title of createInterface({ input: process.stdin })) {
      handle.change((doc) => doc.tasks.push({ title }));
    }
  } else {
    const handle = await repo.find(url);
    handle.on("change", () => console.log("changed"));
    console.log("ready");
  }
}
