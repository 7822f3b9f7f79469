// GEMINI_API_KEY=... [MODEL=...] node gemini.mjs TASK
import { Environment, GoogleGenAI } from "@google/genai";
import { API_KEY, BASE_URL } from "./endpoint.mjs";
import { startGuard } from "./guard.mjs";

const { MODEL = "gemini-3.5-flash" } = process.env;
const client = new GoogleGenAI({ apiKey: API_KEY, httpOptions: { baseUrl: BASE_URL } });
const config = { tools: [{ computerUse: { environment: Environment.ENVIRONMENT_DESKTOP } }] };
/** @type {import("@google/genai").Content[]} */
const contents = [{ role: "user", parts: [{ text: process.argv[2] }] }];

/** @type {(parts: any[], has: (part: any) => unknown) => number} */
const count = (parts, has) => parts.filter(has).length;

const guard = startGuard("gemini");
for (;;) {
  const response = await client.models.generateContent({ model: MODEL, config, contents });
  const reply = await guard.execute(response);
  const content = response.candidates?.[0].content;
  if (!content?.parts || reply.parts.length === 0) {
    console.log(response.text);
    break;
  }
  const asked = count(content.parts, (part) => part.functionCall?.args?.safety_decision);
  if (count(reply.parts, (part) => part.functionResponse.response.safety_acknowledgement) < asked) {
    console.error("stopping, since a safety check was not allowed");
    process.exitCode = 3;
    break;
  }
  contents.push(content, reply);
  // A request may hold 20 MB, so only the last three turns keep their screenshots.
  for (const part of contents.at(-7)?.parts ?? []) delete part.functionResponse?.parts;
}
guard.close();
