// A Pi extension for the read tier: dispatch rules on each tool call, and no answer is a refusal.
export default function (pi) {
  pi.registerCommand("dispatch-gate", { description: "Shows that the gate has loaded.", handler() {} });
  pi.on("tool_call", async ({ toolCallId, toolName, input }, context) => {
    const call = JSON.stringify({ id: toolCallId, tool: toolName, command: input.command });
    const ruling = await context.ui.input("dispatch-gate", call);
    return ruling === "allow" ? undefined : { block: true, reason: ruling ?? "It was refused." };
  });
}
