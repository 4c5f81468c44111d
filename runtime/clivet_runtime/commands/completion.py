"""Print the script that makes a shell complete commands, options, agents and your tasks.

bash, in ~/.bashrc:                      eval "$(dispatch completion bash)"
zsh, in ~/.zshrc after compinit:         eval "$(dispatch completion zsh)"
fish, in ~/.config/fish/config.fish:     dispatch completion fish | source
"""

import argparse

from clivet_runtime.commands import common

# Where `dispatch complete` prints nothing, each falls back on file names.
_SCRIPTS = {
    "bash": r"""
_dispatch() {
  local IFS=$'\n'
  COMPREPLY=($(dispatch complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _dispatch dispatch
""",
    "zsh": r"""
_dispatch() {
  local -a found
  found=(${(f)"$(dispatch complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _dispatch dispatch
""",
    "fish": r"""
function __dispatch_complete
  set -l word (commandline -ct)
  set -l found (dispatch complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
  if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path "$word"; end
end
complete -c dispatch -f -a '(__dispatch_complete)'
""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=list(_SCRIPTS), type=str.lower)


def run(args: argparse.Namespace) -> int:
    script = _SCRIPTS[args.shell].strip()
    common.show(args, {"script": script}, script)
    return 0
