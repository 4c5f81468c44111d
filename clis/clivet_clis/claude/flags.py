"""Claude Code's own flags that a task may be given."""

from clivet_runtime.agents.flags import ANY, Flag, Flags

FLAGS = Flags(
    harmless={
        "--autocompact": Flag(ANY),
        "--betas": Flag(ANY, several=True),
        "--debug": Flag(),
        "--debug-file": Flag(ANY, "work"),
        "--disable-slash-commands": Flag(),
        "--disallowed-tools": Flag(ANY, several=True),
        "--disallowedTools": Flag(ANY, several=True),
        "--exclude-dynamic-system-prompt-sections": Flag(),
        "--fallback-model": Flag(ANY),
        "--max-budget-usd": Flag(ANY),
        "--max-turns": Flag(ANY),
        "--name": Flag(ANY),
        "--no-chrome": Flag(),
        "--strict-mcp-config": Flag(),
        "--system-prompt": Flag(ANY),
        "--system-prompt-file": Flag(ANY),
        "--tools": Flag(ANY, "work", several=True),  # In `read` it would add to our own list.
    },
    reserved={
        **dict.fromkeys(
            ("--append-system-prompt", "--append-system-prompt-file"), "--instructions"
        ),
        **dict.fromkeys(("--resume", "-r", "--continue", "-c", "--fork-session"), "--fork"),
        **dict.fromkeys(("--permission-mode", "--dangerously-skip-permissions"), "--tier"),
        **dict.fromkeys(("--worktree", "-w"), "--sandbox"),
        "--effort": "--effort",
        "--json-schema": "--schema",
        "--model": "--model",
        **dict.fromkeys(("--", "--input-format", "--output-format", "--replay-user-messages"), ""),
        **dict.fromkeys(("--permission-prompt-tool", "--permission-prompts", "--session-id"), ""),
        **dict.fromkeys(("--no-session-persistence", "--background", "--bg", "--cloud"), ""),
    },
)
