// Run it with: clivet exec --cli codex@latest --model rules.yaml -- npm test
import assert from "node:assert/strict";
import { test } from "node:test";
import { Codex } from "@openai/codex-sdk";

test("Codex answers", { skip: process.env.CLIVET_CLI !== "codex" }, async () => {
  const thread = new Codex().startThread({ skipGitRepoCheck: true });

  const turn = await thread.run("What is the capital of Portugal?");

  assert.equal(turn.finalResponse, "Portugal? Lisbon.");
});
