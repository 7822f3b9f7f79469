// ANTHROPIC_API_KEY=... [MODEL=...] node anthropic.mjs TASK
import Anthropic from "@anthropic-ai/sdk";
import { API_KEY, BASE_URL } from "./endpoint.mjs";
import { startGuard } from "./guard.mjs";

const { MODEL = "claude-sonnet-5-5" } = process.env;
const client = new Anthropic({ apiKey: API_KEY, baseURL: BASE_URL });
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: "user", content: process.argv[2] }];

const guard = startGuard("anthropic");
for (;;) {
  const response = await client.messages.create({
    model: MODEL, max_tokens: 16000, tools: [{ type: "computer_toolset_20260801" }], messages,
  });
  const reply = await guard.execute(response);
  if (reply.content.length === 0) {
    console.log(response.content.map((block) => (block.type === "text" ? block.text : "")).join(""));
    break;
  }
  // Old screenshots stay: the endpoint can reject thinking blocks once a message before them has changed.
  messages.push({ role: "assistant", content: response.content }, reply);
}
guard.close();
