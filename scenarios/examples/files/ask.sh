#!/bin/sh
# Usage: ask.sh CLI PROMPT
# Runs one prompt with no approvals and prints the answer. It stands in for your own wrapper.
case $1 in
  claude) exec claude -p --permission-mode bypassPermissions "$2" ;;
  codex) exec codex exec --sandbox danger-full-access "$2" ;;
  grok) exec grok --always-approve -p "$2" ;;
  opencode) exec opencode run --auto -- "$2" ;;
  pi) exec pi --print -- "$2" ;;
esac < /dev/null
echo "ask.sh: no such CLI: $1" >&2
exit 2
