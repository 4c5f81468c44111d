claim: A real model's answer passes through the relay, and ends a task's turn.
limits: A model of 135 million parameters shows that the live path works, and nothing about what a capable one does.
topic: live
modes: [live]
timeout: 15m

home:
  claude: # The longest descriptions. Reading a request is most of this model's work.
    .claude/settings.json:
      permissions:
        deny: [Agent, CronCreate, CronDelete, CronList, EnterWorktree, ExitWorktree, Monitor,
               NotebookEdit, ReportFindings, ScheduleWakeup, SendMessage, Skill, Workflow]

steps:
  - spawn: {name: child, prompt: Say hello.}
  - wait: child

expect:
  - id: answered
    log: {task: child, kind: assistant, matches: '\w'}
  - id: ended
    log: {task: child, kind: turn_end, status: completed}
