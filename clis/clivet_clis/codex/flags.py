"""The flags of `codex app-server` that a task may be given."""

from clivet_runtime.agents.flags import Flag, Flags

_SETTING = Flag(
    r"(?s)(model_(auto_compact_token_limit|context_window|provider|reasoning_summary|verbosity)"
    r"|compact_prompt|personality|project_doc_max_bytes|service_tier|tool_output_token_limit)=.*"
    r'|web_search="?(cached|disabled)"?|mcp_servers\.[\w-]+\.enabled=false'
)

FLAGS = Flags(
    harmless={
        "-c": _SETTING,
        "--config": _SETTING,
        "--disable": Flag("apps|goals|image_generation|memories|multi_agent|plugins|shell_tool"),
        "--strict-config": Flag(),
    },
    reserved={
        **dict.fromkeys(("--model", "-m"), "--model"),
        **dict.fromkeys(("--image", "-i"), "--attach"),
        **dict.fromkeys(("--sandbox", "-s", "--ask-for-approval", "-a"), "--tier"),
        **dict.fromkeys(("--cd", "-C"), "--cwd"),
        "--output-schema": "--schema",
        **dict.fromkeys(("--", "--listen", "--startup-sign-out"), ""),
    },
)
