claim: The CLI starts my MCP server, passes a call to it and gives the answer to the model.
modes: [scripted, live]
needs: [python3]
tokens: [stock]

vars:
  prompt: Call the shop's count_stock tool for "teapots", and repeat its answer.

files:
  server.py: {from: files/stock_server.py} # Put your own server here.

mcp:
  shop:
    command: [python3, server.py]
    env: {STOCK: "{{ stock }}"}

model:
  - when: Call the shop
    mcp: {server: shop, tool: count_stock, arguments: {item: teapots}}

steps:
  - spawn: {name: agent, tier: full, prompt: "{{ prompt }}"}
  - wait: agent

expect:
  - id: answered # Only the server knows the token.
    log: {task: agent, kind: tool_result, contains: "teapots: {{ stock }}"}
  - log: {task: agent, kind: assistant, contains: "{{ stock }}"}

controls:
  - {set: {prompt: Say hello.}, breaks: answered}
