// Prints the AI SDK's model messages and UI messages for the scripted refund.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, readUIMessageStream, simulateStreamingMiddleware, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { z } from "zod";

const [baseURL, system, question] = process.argv.slice(2);
const inputSchema = z.object({ order_id: z.string() });
const model = createOpenAICompatible({ name: "scripted", baseURL })("m");
const messages = [{ role: "user", content: question }];
const tools = {
  get_order: tool({ inputSchema, execute: ({ order_id }) => ({ order_id, age_days: 12 }) }),
  refund_order: tool({ inputSchema, execute: () => ({ refunded: true }) }),
};
const run = { system, messages, tools, stopWhen: stepCountIs(5) };

const { response } = await generateText({ model, ...run });
const streamed = streamText({ model: wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() }), ...run });
let reply;
for await (reply of readUIMessageStream({ stream: streamed.toUIMessageStream() }));
console.log(JSON.stringify({
  "vercel-messages": { system, messages: [...messages, ...response.messages] },
  "vercel-ui-messages": { system, messages: [{ role: "user", parts: [{ type: "text", text: question }] }, reply] },
}));
