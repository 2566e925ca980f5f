// Serves the bridge on loopback as a Node framework would, and prints the port.

import { createServer } from "node:http";
import { bridge } from "./bridge.mjs";

async function handleAgentTurn(turn) {
  if (turn.inboundText === "Throw") throw new Error("password hunter2 was refused");
  return { reply: JSON.stringify(turn), logParams: { total_tokens: 5, latency_ms: 1.6 }, callLogId: 81 };
}

const handler = bridge(handleAgentTurn, { token: process.env.BRIDGE_TOKEN, version: "2.1" });

const server = createServer(async (incoming, outgoing) => {
  const { method, headers } = incoming;
  const body = method === "GET" ? null : incoming;
  const response = await handler(new Request("http://localhost/", { method, headers, body, duplex: "half" }));
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
