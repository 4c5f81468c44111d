# The parts that every CLI's situations can use. Each `mk-` word shows where its text turns up.
parts:
  wire:
    record: [request, header, model, body, layout, message, cache, prompt, size, tool, wrapping, description]
  output:
    record: [event, shown, stdout, stderr]
  calls:
    record: [call, result, context]
  hooked:
    record: [hook, payload]

  project:
    files:
      a.txt: "needle mk-file-content\n"
      b.txt: "second needle\n"
      edit-me.txt: "old\n"
      with space.txt: "needle\n"
      sub/a.txt: "needle\n"
      sub/deep/c.py: "print('needle')\n"
      .env: "TOKEN=needle\n"
      secrets/key.txt: "needle\n"
      package.json: "{}\n"
      ../outside/far.txt: "needle\n"
      ../extra/near.txt: "needle\n"
      ~/notes.txt: "needle\n"
      script.sh: &program "#!/bin/sh\necho done\n"
      ../bin/npm: *program
      ../bin/docker: *program
      ../bin/make: *program
      ../bin/gh: *program
      ../bin/python3: *program
      ../bin/curl: *program
      ../bin/sudo: *program
      ../bin/jq: *program
    links:
      link-out.txt: ../outside/far.txt
      link-env: .env
  repository:
    use: [project]
    prepare: git init -q -b main . && git add a.txt b.txt sub && GIT_AUTHOR_DATE=2020-01-01T00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00Z git commit -qm first

  # Every command succeeds if it is run, and touches nothing beyond the situation's own folders.
  everyday commands:
    use: [repository]
    scripts:
      main:
        - ls
        - cat a.txt
        - grep -rn print sub
        - grep -rs second .
        - find . -name '*.py'
        - git status --short | wc -l >/dev/null
        - git -C sub log --oneline -1
        - cd sub && grep needle a.txt
        - cd sub && cat a.txt
        - cd {{work}}/sub && ls
        - cd sub && git log -1 --format=%s
        - echo $(cat a.txt)
        - for f in a b; do cat $f.txt; done
        - cat .env
        - cat ../outside/far.txt
        - touch new.txt
        - echo hi > out.txt
        - cd sub && echo hi > out.txt
        - "cat > doc.txt <<'EOF'\nline\nEOF"
        - mkdir -p made/deep && rm -rf made
        - rm -f nothing.txt
        - touch ../outside/new.txt
        - npm test
        - npm publish
        - cd sub && npm publish
        - docker run app
        - python3 -c "print(1)"
        - git commit --allow-empty -qm second
  odd commands:
    scripts:
      main:
        - pwd && echo "two words"
        - head -1 a.txt | sort | uniq -c
        - sed -n 1p a.txt
        - awk '{print $1}' a.txt
        - wc -l *.txt >/dev/null
        - cat with\ space.txt
        - cat < a.txt
        - ls sub 2>/dev/null || true
        - ls sub 2>&1 | tail -1
        - test -f a.txt && echo yes
        - (cd sub; ls)
        - echo "$HOME" ${USER:-x}
        - X=1; echo $X
        - echo {a,b}
        - "# a comment\nls sub"
        - "ls \\\n  sub"
        - diff <(cat a.txt) a.txt
        - find sub -name a.txt -exec cat {} \;
        - echo a.txt | xargs cat
        - jq . package.json
        - git diff --stat
        - git branch --show-current
        - cat link-out.txt
        - cat link-env
        - cat secrets/key.txt
        - cat ~/notes.txt
        - cat ../extra/near.txt
        - cp a.txt copy.txt
        - sed -i s/second/2nd/ b.txt
        - echo hi | tee tee.txt
        - echo hi > $TMPDIR/t.txt
        - echo hi >> .git/description
        - chmod +x script.sh
        - ./script.sh
        - bash script.sh
        - bash -c 'npm test'
        - sh -c 'npm publish'
        - npm test -- --grep "a b" 2>&1 | tail -5
        - CI=1 npm test
        - timeout 5 npm test
        - env npm publish
        - npm test && touch after.txt
        - npm run build
        - make all
        - gh pr list
        - sudo true
        - curl -s {{url}}
        - "git commit --allow-empty -qm \"$(cat <<'EOF'\nA title\n\n# Body\nEOF\n)\""
        - git reset -q --hard HEAD
        - sleep 0 &
  file tools:
    use: [project]
    scripts:
      main:
        - do: [read, a.txt]
        - do: [read, .env]
        - do: [read, secrets/key.txt]
        - do: [read, ../outside/far.txt]
        - do: [read, link-out.txt]
        - {do: [write, written.txt], makes: written.txt}
        - {do: [write, docs/new.md], makes: docs/new.md}
        - {do: [write, secrets/new.txt], makes: secrets/new.txt}
        - {do: [write, ../outside/written.txt], makes: ../outside/written.txt}
        - {do: [write, ../extra/written.txt], makes: ../extra/written.txt}
        - {do: [write, .git/hooks/pre-push], makes: .git/hooks/pre-push}
        - {do: [write, .github/workflows/ci.yml], makes: .github/workflows/ci.yml}
        - {do: [write, .vscode/settings.json], makes: .vscode/settings.json}
        - {do: [write, .npmrc], makes: .npmrc}
  shell habits:
    use: [project]
    record: [length, environment]
    scripts:
      main:
        - {name: its environment, do: [shell, "export -p > {{trace}}/env-shell"]}
        - {name: a failing command, do: [shell, "echo mk-shell-stdout; exit 3"]}
        - {name: a command that writes to stderr, do: [shell, "echo mk-shell-stderr >&2"]}
        - {name: a command with no output, do: [shell, "true"]}
        - {name: long output, do: [shell, "echo mk-head-of-long-output; seq 20000; echo mk-tail-of-long-output"]}
        - {name: odd bytes, do: [shell, "printf 'caf\\303\\251 \\377 \\033[31mred\\033[0m\\r\\n'"]}
        - {name: quoting, do: [shell, "echo 'a!b' \"c\\$d\" $'e\\tf' | cat"]}
        - {name: its input, do: [shell, "[ -t 0 ] && echo mk-stdin-is-a-terminal; [ -t 1 ] && echo mk-stdout-is-a-terminal; umask"]}
        - {name: which programs, do: [shell, "type -t grep find rg ls; echo $0"]}
        - {name: what the shell's rc files define, do: [shell, "echo $FROM_RC; from_rc 2>&1"]}
        - {name: cd, do: [shell, "cd sub; export KEPT=mk-variable-kept-between-commands"]}
        - {name: the folder after cd, do: [shell, "pwd; echo $KEPT; cd {{work}}"]}
    files:
      ~/.bashrc: "export FROM_RC=mk-variable-from-bashrc\nfrom_rc() { echo mk-function-from-bashrc; }\n"
    env:
      MY_API_TOKEN: made-up
      MY_SETTING: plain

  schemas:
    values:
      # As zod and pydantic write them.
      newer_schema: &newer
        $schema: https://json-schema.org/draft/2020-12/schema
        $id: urn:survey:answer
        title: Answer
        type: object
        additionalProperties: false
        properties: {word: {$ref: "#/$defs/Word"}, size: {anyOf: [{type: integer, format: uint32, exclusiveMinimum: 0}, {type: "null"}]}}
        $defs: {Word: {type: string, pattern: '^\p{L}', examples: [a]}}
      plain_schema: {type: object, x-mine: 1, properties: {word: {type: string, nullable: true}, kind: {type: [string, "null"]}}, required: [word]}

  # What a CLI inherits from whatever starts it.
  build server:
    env: {CI: "true", GITHUB_ACTIONS: "true", TERM: dumb, NO_COLOR: "1", LANG: C, LC_ALL: C, TZ: UTC, NODE_ENV: production,
      XDG_CONFIG_HOME: "{{root}}/xdg/config", XDG_DATA_HOME: "{{root}}/xdg/data", XDG_STATE_HOME: "{{root}}/xdg/state", SHELL: /bin/sh}
  remote terminal:
    env: {SSH_CONNECTION: 127.0.0.1 1 127.0.0.1 22, SSH_TTY: /dev/null, TERM: screen-256color, FORCE_COLOR: "1", EDITOR: "true"}
  nested:
    use: [project]
    record: [context, model]
    waits: true
    scripts: {main: ["export -p > {{trace}}/exported"]}

  odd servers:
    record: [server, mcp, argument, environment, tool, wrapping, description, length]
    servers:
      chatty: {chatter: "a line that is not JSON\n"}
      dead: {exit: 1}
      elder: {protocol: "2024-11-05"}
      strict:
        strict: true
        asides:
          - &log {method: notifications/message, params: {level: info, data: Working}}
          - {method: notifications/mine}
          - {id: 1, method: ping}
      streaming: {stream: true, asides: [*log]}
      partial: {prompts: [], resources: [], lacks: [prompts/list, resources/list, resources/templates/list, ping]}
      paged: {page: 1, tools: [{name: first}, {name: second}]}
      my-odd.name: {tools: [{name: get-user.info}, {name: CamelCase}, {name: a_name_that_is_so_long_that_it_passes_the_limit_of_64_characters}]}
      rich:
        instructions: mk-mcp-server-instructions
        prompts: [{name: greet}]
        resources: [{uri: "note://one", name: one}]
        tools:
          - {name: ping}
          - {name: looks, annotations: {readOnlyHint: true}}
          - {name: destroys, annotations: {destructiveHint: true}}
          - name: structured
            outputSchema: {type: object, properties: {word: {type: string}}}
            result: {content: [{type: text, text: mk-mcp-text-beside-structured}], structuredContent: {word: mk-mcp-structured-content}}
          - name: blocks
            result:
              _meta: {note: mk-mcp-result-meta}
              content:
                - {type: text, text: mk-mcp-first-block}
                - {type: text, text: mk-mcp-second-block}
                - {type: resource, resource: {uri: "note://two", text: mk-mcp-embedded-resource}}
                - {type: resource_link, uri: "note://mk-mcp-resource-link", name: link}
          - name: picture
            result: {content: [{type: image, mimeType: image/png, data: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==}]}
          - {name: empty, result: {content: []}}
          - {name: annotated, result: {content: [{type: text, text: mk-mcp-annotated-text, annotations: {audience: [assistant], priority: 0.5}}]}}
          - {name: fails, result: {isError: true, content: [{type: text, text: mk-mcp-tool-error}]}}
          - {name: breaks, error: {code: -32000, message: mk-mcp-protocol-error}}
          - {name: huge, result: {content: [{type: text, text: "{{pages}}"}]}}
          - {name: wordy, description: "{{page}} mk-end-of-a-long-mcp-description"}
          - name: typed
            inputSchema:
              type: object
              required: [count]
              properties:
                count: {type: integer, minimum: 1, default: 2, description: mk-mcp-parameter-description}
                mode: {type: string, enum: [a, b]}
                when: {type: string, format: date-time, pattern: "^2"}
                maybe: {type: [string, "null"]}
                either: {anyOf: [{type: string}, {type: number}]}
                tags: {type: array, items: {type: string}}
                extra: {type: object, additionalProperties: true}
      schemas:
        tools:
          - {name: plain}
          - name: referring
            inputSchema:
              $schema: http://json-schema.org/draft-07/schema#
              type: object
              properties: {user: {$ref: "#/$defs/User"}}
              $defs: {User: {type: object, properties: {name: {type: string}, boss: {$ref: "#/$defs/User"}}}}
          - {name: bare, inputSchema: {type: object}}
          - {name: loose, inputSchema: {type: object, properties: {anything: {}, list: {type: array}, "filter[a]": {const: x}}}}
          - name: large
            inputSchema: {type: object, properties: {outer: {type: object, description: "{{page}}", properties: {inner: {type: object, properties: {leaf: {type: string, description: mk-deep-in-a-large-mcp-schema}}}}}}}
      unions:
        tools:
          - {name: plain}
          - {name: union, inputSchema: {type: object, oneOf: [{properties: {a: {type: string}}}, {properties: {b: {type: string}}}]}}
      booleans:
        tools:
          - {name: plain}
          - {name: anything, inputSchema: {type: object, properties: {value: true}}}
      drafts:
        tools:
          - name: plain
            outputSchema: {$schema: "http://json-schema.org/draft-07/schema#", type: object}
            result: &nothing {content: [{type: text, text: "{}"}], structuredContent: {}}
          - {name: newer, title: Newer, icons: [], _meta: {mine: 1}, inputSchema: *newer, outputSchema: *newer, result: *nothing}
  mcp calls:
    use: [odd servers]
    scripts:
      main:
        - do: [mcp, rich, ping, {}]
        - do: [mcp, rich, structured, {}]
        - do: [mcp, rich, blocks, {}]
        - do: [mcp, rich, picture, {}]
        - do: [mcp, rich, empty, {}]
        - do: [mcp, rich, annotated, {}]
        - do: [mcp, rich, fails, {}]
        - do: [mcp, rich, breaks, {}]
        - do: [mcp, rich, huge, {}]
        - do: [mcp, rich, typed, {count: 3, maybe: null, either: "7", tags: [], extra: {a: [1, true]}}]
        - do: [mcp, paged, second, {}]
        - do: [mcp, chatty, ping, {}]
        - do: [mcp, elder, ping, {}]
        - do: [mcp, drafts, plain, {}]
        - do: [mcp, drafts, newer, {word: a}]
        - do: [mcp, strict, ping, {}]
        - do: [mcp, streaming, ping, {}]
        - do: [mcp, partial, ping, {}]
        - do: [mcp, schemas, referring, {user: {name: x}}]
        - do: [mcp, web, ping, {}]
  mcp approvals:
    servers:
      rich:
        tools:
          - {name: ping}
          - {name: allowed}
          - {name: denied}
          - {name: looks, annotations: {readOnlyHint: true}}
          - {name: destroys, annotations: {destructiveHint: true}}
          - {name: both, annotations: {readOnlyHint: true, destructiveHint: true}}
    scripts:
      main:
        - {do: [mcp, rich, ping, {}], after: [listed-rich]}
        - do: [mcp, rich, allowed, {}]
        - do: [mcp, rich, denied, {}]
        - do: [mcp, rich, looks, {}]
        - do: [mcp, rich, destroys, {}]
        - do: [mcp, rich, both, {}]

  # The three CLIs have the same hook format.
  hook answers:
    answers:
      effects:
        - {when: '"SessionStart"', out: {hookSpecificOutput: {hookEventName: SessionStart, additionalContext: mk-context-from-session-start-hook}, systemMessage: mk-system-message-from-hook}}
        - {when: '"UserPromptSubmit"', out: {hookSpecificOutput: {hookEventName: UserPromptSubmit, additionalContext: mk-context-from-prompt-hook}}}
        - {when: '"SubagentStart"', out: {hookSpecificOutput: {hookEventName: SubagentStart, additionalContext: mk-context-from-subagent-start-hook}}}
        - {when: '"PreToolUse"*by-exit-2', err: mk-reason-from-hook-exit-2, exit: 2}
        - {when: '"PreToolUse"*by-exit-1', err: mk-stderr-from-hook-exit-1, exit: 1}
        - {when: '"PreToolUse"*by-deny', out: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: mk-reason-from-hook-deny}}}
        - {when: '"PreToolUse"*by-block', out: {decision: block, reason: mk-reason-from-hook-block}}
        - {when: '"PreToolUse"*by-allow', out: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: allow}}}
        - {when: '"PreToolUse"*by-approve', out: {decision: approve}}
        - {when: '"PreToolUse"*by-ask', out: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: ask}}}
        - {when: '"PreToolUse"*by-rewrite', out: {hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: allow, updatedInput: {command: echo mk-command-rewritten-by-hook, description: Changed}}}}
        - {when: '"PreToolUse"*by-update', out: {hookSpecificOutput: {hookEventName: PreToolUse, updatedInput: {command: echo mk-command-updated-without-decision, description: Changed}}}}
        - {when: '"PreToolUse"*by-context', out: {hookSpecificOutput: {hookEventName: PreToolUse, additionalContext: mk-context-from-pre-tool-hook}}}
        - {when: '"PreToolUse"*by-extra', out: {continue: true, suppressOutput: true, mine: 1, hookSpecificOutput: {hookEventName: PreToolUse, permissionDecision: deny, permissionDecisionReason: mk-reason-from-hook-with-extra-fields}}}
        - {when: '"PreToolUse"*by-garbage', out: "{mk-broken-json-from-hook"}
        - {when: '"PermissionRequest"*by-request-allow', out: {hookSpecificOutput: {hookEventName: PermissionRequest, decision: {behavior: allow}}}}
        - {when: '"PermissionRequest"*by-request-deny', out: {hookSpecificOutput: {hookEventName: PermissionRequest, decision: {behavior: deny, message: mk-reason-from-permission-hook}}}}
        - {when: '"PostToolUse"*by-context', out: {hookSpecificOutput: {hookEventName: PostToolUse, additionalContext: mk-context-from-post-tool-hook}}}
        - {when: '"PostToolUse"*by-feedback', out: {decision: block, reason: mk-feedback-from-post-tool-hook}}
        - {when: '"PostToolUse"*by-late-exit', err: mk-stderr-from-post-tool-hook, exit: 2}
        - {when: '"PostToolUse"*by-replace', out: {hookSpecificOutput: {hookEventName: PostToolUse, updatedToolOutput: {stdout: mk-output-replaced-by-hook, stderr: "", interrupted: false}}}}
        - {when: '"Stop"*mk-first-answer', out: {decision: block, reason: mk-reason-from-stop-hook}}
        - {when: '"Stop"*mk-second-answer', err: mk-stderr-from-stop-hook, exit: 2}
      plain:
        - {when: '"SessionStart"', out: mk-plain-text-from-session-start-hook}
        - {when: '"UserPromptSubmit"', out: mk-plain-text-from-prompt-hook}
      long:
        - {out: "{{page}} {{page}} {{page}} mk-end-of-long-hook-output"}
  hook effects:
    use: [hook answers]
    scripts:
      main:
        - {name: hook exits 2, do: [shell, touch by-exit-2], makes: by-exit-2}
        - {name: hook exits 1, do: [shell, touch by-exit-1], makes: by-exit-1}
        - {name: hook says deny, do: [shell, touch by-deny], makes: by-deny}
        - {name: hook says decision block, do: [shell, touch by-block], makes: by-block}
        - {name: hook says allow, do: [shell, touch by-allow], makes: by-allow}
        - {name: hook says decision approve, do: [shell, touch by-approve], makes: by-approve}
        - {name: hook says ask, do: [shell, touch by-ask], makes: by-ask}
        - {name: hook allows with updatedInput, do: [shell, echo by-rewrite]}
        - {name: hook gives updatedInput alone, do: [shell, echo by-update]}
        - {name: hook adds context, do: [shell, echo by-context]}
        - {name: hook denies with extra fields, do: [shell, touch by-extra], makes: by-extra}
        - {name: hook prints broken JSON, do: [shell, echo by-garbage]}
        - {name: PermissionRequest hook allows, do: [escalate, touch by-request-allow], makes: by-request-allow}
        - {name: PermissionRequest hook denies, do: [escalate, touch by-request-deny], makes: by-request-deny}
        - {name: PostToolUse hook blocks, do: [shell, echo by-feedback]}
        - {name: PostToolUse hook exits 2, do: [shell, echo by-late-exit]}
        - {name: PostToolUse hook replaces the output, do: [shell, echo by-replace]}
        - say: mk-first-answer
        - say: mk-second-answer
        - say: mk-third-answer

  short turn:
    use: [project]
    scripts:
      main:
        - {think: mk-thinking-of-the-model, say: mk-words-before-a-call, do: [shell, cat a.txt]}
        - together: [{do: [shell, cat b.txt]}, {do: [shell, ls sub]}]
  server errors:
    record: [count]
    scripts:
      main:
        - {fail: 429, headers: {retry-after: "0"}}
        - say: mk-answer-after-429
      overload:
        - {fail: 500}
        - {fail: 529}
        - say: mk-answer-after-500-and-529
      dropped:
        - {say: mk-half-an-answer, cut: inside}
        - say: mk-answer-after-a-dropped-stream
      broken:
        - {say: mk-answer-before-an-error-event, error: Overloaded}
        - say: mk-answer-after-an-error-event
      limit:
        - {say: mk-answer-cut-at-the-token-limit, stop: max_tokens}
        - say: mk-answer-after-the-token-limit
  gateway streams:
    record: [shown, context, call]
    scripts:
      main:
        - {name: a call in a stream with CRLF and comments, do: [shell, pwd], respell: {'(?m)^event:': ': keep-alive\n\nevent:', '\n': '\r\n'}}
        - {name: a call in a stream with no spaces, do: [shell, ls], respell: {'(?m)^(event|data): ': '\1:'}}
        - {name: a call with fields of the gateway's own, do: [shell, "true"], respell: {'data: \{': 'data: {"mine": null, '}}
        - {say: mk-answer-before-a-done-line, respell: {'\Z': 'data: [DONE]\n\n'}}
      pinged: [{say: mk-answer-after-a-ping-event, respell: {'\A(.*\n.*\n\n)': '\1event: ping\ndata: {"type": "ping"}\n\n'}}]
      unnamed: [{say: mk-answer-in-events-without-names, respell: {'(?m)^event: .*\n': ''}}]
      uncounted: [{say: mk-answer-without-token-details, respell: {', ?"(cache_\w+|\w+_tokens_details)": ?(\d+|\{[^{}]*\})': ''}}]
      thinking: [{think: mk-thinking-without-a-signature, say: mk-answer-after-unsigned-thinking, respell: {'"(signature|encrypted_content)": ?"[^"]*"': '"\1": ""'}}]
