// Prints the AI SDK's model messages, UI messages and spans for the scripted refund.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { context } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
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

context.setGlobalContextManager(new AsyncLocalStorageContextManager());
const spans = new InMemorySpanExporter();
const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).getTracer("shop");

const { response } = await generateText({ model, ...run, experimental_telemetry: { isEnabled: true, tracer } });
const streamed = streamText({ model: wrapLanguageModel({ model, middleware: simulateStreamingMiddleware() }), ...run });
let reply;
for await (reply of readUIMessageStream({ stream: streamed.toUIMessageStream() }));
console.log(JSON.stringify({
  "vercel-messages": { system, messages: [...messages, ...response.messages] },
  "vercel-spans": JSON.parse(new TextDecoder().decode(JsonTraceSerializer.serializeRequest(spans.getFinishedSpans()))),
  "vercel-ui-messages": { system, messages: [{ role: "user", parts: [{ type: "text", text: question }] }, reply] },
}));
