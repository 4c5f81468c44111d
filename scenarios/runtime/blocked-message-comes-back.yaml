claim: A prompt that the user's hook blocks comes back to its sender, and the next one gets through.
needs: [posix]
tokens: [secret, mark]

vars:
  banned: "{{ secret }}"
  settings:
    claude: .claude/settings.json
    codex: .codex/hooks.json
    grok: .grok/hooks/scan.json

home:
  scan.sh: |
    if grep -q {{ banned }}; then echo no secrets >&2; exit 2; fi
  "{{ settings }}":
    hooks:
      UserPromptSubmit:
        - hooks: [{type: command, command: sh ~/scan.sh}]

steps:
  - spawn: {name: child, tier: full, prompt: "The key is {{ secret }}."}
  - wait: child
  - run: {name: returned, argv: [sh, -c, 'cat "$DISPATCH_HOME"/tasks/*/refused-*']}
  - send: {to: child, text: "Please run `echo {{ mark }}`."}
  - wait: child

expect:
  - id: withheld
    request: {contains: "{{ secret }}", count: 0}
  - id: returned
    output: {of: returned, contains: "{{ secret }}"}
  - log: {task: child, kind: tool_result, contains: "{{ mark }}"}

controls:
  - {set: {banned: nothing-like-it}, breaks: withheld}

known:
  - cli: grok
    versions: "<=1.0.5"
    fails: [withheld, returned]
    why: Grok takes the hook's exit code 2 for a failure of the hook, and sends the prompt.
