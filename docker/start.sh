#!/bin/sh
# The container's entry point: `play` or `lab` on $PORT, or any other support-kit command.
case "$1" in
  play) exec support-kit "$@" --no-browser --port "$PORT" --host 0.0.0.0 ;;
  lab) exec support-kit "$@" --no-browser --port "$PORT" ;;
  *) exec support-kit "$@" ;;
esac
