claim: Over HTTP, an MCP tool's structured result, error and question all come through to the model.
needs: [slow]
tokens: [stock, fault]

vars:
  server: shop

mcp:
  shop:
    http: /mcp # With `command` in place of `tools`, this is your own server, on $PORT.
    tools:
      count:
        read_only: true
        input_schema: {type: object, properties: {item: {type: string}}, required: [item]}
        structured: {left: "{{ stock }}"}
      photo: {read_only: true, image: true}
      order: {read_only: true, error: "Closed: {{ fault }}"}
      wrap: {read_only: true, elicit: {message: Which paper?, fields: {paper: {type: string}}}}

model:
  - when: Go shopping
    blocks:
      - mcp: {server: "{{ server }}", tool: count, arguments: {item: teapots}}
      - mcp: {server: shop, tool: photo}
      - mcp: {server: shop, tool: order}
      - mcp: {server: shop, tool: wrap}

steps:
  - spawn: {name: agent, tier: full, prompt: Go shopping.}
  - wait: agent

expect:
  - id: structured
    request: {contains: "{{ stock }}"}
  - id: error
    request: {contains: "Closed: {{ fault }}"}
  - id: asked
    request: {contains: "wrap ran with {} and was told"}

controls:
  - {set: {server: missing}, breaks: structured}
