# Claims that need a desktop app or an editor. To record one, follow its steps, then set
# `outcome`, `versions`, `platform` and `date`, and say in `reference` what you saw.

- id: claude-ide-wakes
  claim: A background `dispatch wait` wakes the VS Code extension.
  cli: claude
  topic: hosts
  outcome: unverified
  basis: manual
  date: 2027-01-04
  reference: >-
    In the extension, ask Claude to spawn a task that sleeps for a minute, to run `dispatch wait`
    in the background and to end its turn. Type nothing more. It holds if a new turn starts when
    the task ends.

- id: codex-app-private-server
  claim: >-
    The desktop app and IDE extension run private servers, and the desktop app handles messages
    queued from outside.
  cli: codex
  topic: hosts
  outcome: unverified
  basis: manual
  date: 2027-01-04
  reference: >-
    Finish a turn in the app and one in the extension. Each should have a `codex app-server` child
    of its own, and `thread/loaded/list` on the shared server should list neither thread. Then run
    `codex queue --thread ID --message Hello` for the app's thread. A turn should start in the app
    within about 10 seconds.

- id: codex-ide-hooks
  claim: The IDE extension supports hooks and loads plugins.
  cli: codex
  topic: hosts
  outcome: unverified
  basis: manual
  date: 2027-01-04
  reference: >-
    Install the dispatch plugin and trust its hook. In the extension, ask Codex to spawn a short
    task, sleep for a minute and then run `ls`. It holds if the thread's log has dispatch's
    reminder after one of those tool calls.

- id: plugin-hook-lingers
  claim: Uninstalling the plugin does not end the hook process of an open session.
  cli: codex
  topic: hosts
  outcome: unverified
  basis: manual
  date: 2027-01-04
  reference: >-
    With the dispatch plugin installed, run one command in a desktop app session and note the id
    of the `dispatch mcp --codex-hooks` process. Uninstall the plugin and leave the session open.
    It holds if that process is still running.

- id: a1-desktop-bundle
  claim: With no other Codex installed, dispatch uses the desktop app's newest bundled CLI.
  cli: codex
  topic: logs
  outcome: unverified
  basis: manual
  date: 2027-01-04
  limits: >-
    The search is tested on folders laid out like the app's, not on the app itself.
  reference: >-
    With the desktop app installed and no Codex on PATH, spawn a Codex task.
    Compare the version that `dispatch sessions read ID` shows with the app's.

- id: windows-pipe-access-elevated
  claim: The elevated Windows sandbox does not reach the daemon's pipe.
  cli: codex
  topic: identity
  platform: windows
  outcome: unverified
  basis: manual
  date: 2027-01-04
  reference: >-
    As an administrator, let Codex set up its elevated sandbox. Start the daemon with
    `dispatch status`, then have Codex run `dispatch daemon status` in workspace-write. It holds
    if that command cannot reach the daemon.
