claim: A task that names no model runs on the one that `dispatch models` lists as the default.
limits: A vendor's server can choose another default than the scripted one does.
needs: [sh, sed]
vars: {chosen: null}

steps:
  - run:
      name: default
      argv: [sh, -c, "dispatch models {{ cli }} | sed -n 's/^\\([^ ;]*\\) (default).*/\\1/p'"]
  - spawn: {name: child, model: "{{ chosen }}", prompt: Say something.}
  - wait: child

expect:
  - {given: true, output: {of: default, matches: '^\S+\n$'}}
  - id: on-the-default
    request: {task: child, model: "{{ outputs.default }}"}

controls:
  - {set: {chosen: "{{ models[1] }}"}, breaks: on-the-default}
