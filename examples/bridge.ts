// Lets evalcore replay turns through your handleAgentTurn.
//
//   const handler = bridge(handleAgentTurn, { token: process.env.EVALCORE_AGENT_TOKEN, version: "2.1" });
//   Deno.serve(handler);                          // a Supabase Edge Function
//   export { handler as GET, handler as POST };   // a Next.js route
//
// Serving it is a promise: with dryRun set, handleAgentTurn has no side effects and writes no messages, and
// either writes no call log or returns that log's id as callLogId.

import { createHash, timingSafeEqual } from "node:crypto";

export interface Turn {
  orgId: string | null;
  conversationId: string;
  personId: string | null;
  personName: string | null;
  department: string | null;
  inboundText: string;
  overrideHistory: { role: "user" | "assistant"; content: string }[];
  dryRun: true;
}

export interface Answer {
  reply: string;
  logParams?: object;
  callLogId?: string | number | null;
}

// Digests have one length, so comparing them takes the same time whatever was sent.
const digest = (text: string) => createHash("sha256").update(text).digest();
const refuse = (status: number, error: string) => Response.json({ error }, { status });

export function bridge(
  handleAgentTurn: (turn: Turn) => Promise<Answer>,
  { token, version }: { token: string | undefined; version?: string },
) {
  return async (request: Request): Promise<Response> => {
    if (!token) return refuse(503, "The bridge has no token. Set EVALCORE_AGENT_TOKEN where it runs.");
    const sent = request.headers.get("authorization") ?? "";
    if (!timingSafeEqual(digest(sent), digest(`Bearer ${token}`))) return refuse(401, "Wrong token.");
    if (request.method === "GET") return Response.json({ dryRun: true, version });
    if (request.method !== "POST") return refuse(405, "Use GET or POST.");

    const turn = await request.json().catch(() => null);
    if (turn?.dryRun !== true || typeof turn.inboundText !== "string" || !Array.isArray(turn.overrideHistory)) {
      return refuse(400, "Send JSON with inboundText, overrideHistory and dryRun: true.");
    }
    try {
      const { reply, logParams, callLogId } = await handleAgentTurn(turn);
      return Response.json({ reply, logParams: logParams ?? undefined, callLogId });
    } catch (error) {
      // The error stays here, as it may hold secrets.
      console.error(error);
      return refuse(500, "handleAgentTurn threw an error.");
    }
  };
}
