claim: "`dispatch sessions list` gives each of the CLI's sessions with its name, id, age, size and markers, newest first."
limits: A session that only an index knows is shown by a test, since no CLI can be made to lose a log.
tokens: [one, two]

model:
  - {when: Delegate, subagent: Say hello.}

steps:
  - spawn: {name: first, as: host, tier: full, prompt: "Delegate {{ one }}."}
  - wait: first
  - wait: first/1
  - cancel: first # Its process writes a little more as it ends.
  - spawn: {name: second, tier: full, prompt: "Remember {{ two }}."}
  - wait: second
  - {id: pause, wait: second}
  - run: {name: listed, argv: [dispatch, sessions, list]}

expect:
  - id: order
    output: {of: listed, matches: '(?s){{ tasks.second.session }}.*{{ tasks.first.session }}'}
  - output:
      of: listed
      matches: '(?m)^.*({{ two }}|Scripted session).* {{ cli }} +{{ tasks.second.session }} +\d+[sm] +[\d.]+ kB +\S+ +\S+work +-$'
  - output: {of: listed, matches: '(?m){{ tasks["first/1"].session }} .* sub-agent$'}

controls:
  - {replace: {pause: {run: {name: touch, argv: [sh, -c, 'find "$HOME" -path "*$0*" -exec touch {} +', "{{ tasks.first.session }}"]}}}, breaks: order}
