// Run it with: clivet exec --cli claude@latest --model rules.yaml -- npm test
import assert from "node:assert/strict";
import { test } from "node:test";
import { query } from "@anthropic-ai/claude-agent-sdk";

test("Claude Code answers", { skip: process.env.CLIVET_CLI !== "claude" }, async () => {
  const messages = await Array.fromAsync(query({ prompt: "What is the capital of Portugal?" }));

  const result = messages.find((message) => message.type === "result");
  assert.equal(result?.subtype === "success" && result.result, "Portugal? Lisbon.");
  const start = messages.find((message) => message.type === "system" && message.subtype === "init");
  assert.equal(start?.claude_code_version, process.env.CLIVET_VERSION);
});
