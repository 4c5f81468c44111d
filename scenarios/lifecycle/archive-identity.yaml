claim: A task's session id leads to its own log file, that file leads back to the id, and another task's log is not claimed.
needs: [sh, sed]
modes: [scripted, live]
tokens: [mine, theirs]
vars: {whose: first}

steps:
  - spawn: {name: first, tier: read, prompt: "Answer with {{ mine }}."}
  - wait: first
  - spawn: {name: second, tier: read, prompt: "Answer with {{ theirs }}."}
  - wait: second
  - run:
      name: path
      argv:
        - sh
        - -c
        - dispatch sessions read "$0" | sed -n 's/^log:\ *\(.*\) (.*)$/\1/p'
        - "{{ tasks[whose].session }}"
  - run: {name: file, argv: [cat, "{{ outputs.path }}"]}
  - run: {name: back, argv: [dispatch, sessions, read, "{{ outputs.path }}"]}

expect:
  - id: own-log
    output: {of: file, exit: 0, contains: "{{ mine }}", lacks: "{{ theirs }}"}
  - output: {of: back, exit: 0, contains: "{{ cli }}:{{ tasks.first.session }}"}

controls:
  - {set: {whose: second}, breaks: own-log}
