// OPENAI_API_KEY=... [MODEL=...] node openai.mjs TASK
import OpenAI from "openai";
import { API_KEY, BASE_URL } from "./endpoint.mjs";
import { startGuard } from "./guard.mjs";

const { MODEL = "gpt-5.4" } = process.env;
const client = new OpenAI({ apiKey: API_KEY, baseURL: BASE_URL && `${BASE_URL}/v1` });
/** @type {OpenAI.Responses.ResponseCreateParamsNonStreaming} */
const request = { model: MODEL, tools: [{ type: "computer" }] };

/** @type {(items: any[], field: string) => number} */
const count = (items, field) => items.flatMap((item) => item[field] ?? []).length;

const guard = startGuard("openai");
let response = await client.responses.create({ ...request, input: process.argv[2] });
for (;;) {
  const input = await guard.execute(response);
  if (input.length === 0) {
    console.log(response.output_text);
    break;
  }
  if (count(input, "acknowledged_safety_checks") < count(response.output, "pending_safety_checks")) {
    console.error("stopping, since a safety check was not allowed");
    process.exitCode = 3;
    break;
  }
  response = await client.responses.create({ ...request, input, previous_response_id: response.id });
}
guard.close();
