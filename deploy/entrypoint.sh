#!/bin/sh
# The container's entry point. Docker can restart a crashing bot more than 1,000 times a day, at
# which Discord resets the token. So starts are kept two minutes apart.
set -eu

if [ "${1:-}" = run ]; then
  wait=$(($(stat -c %Y .started 2>/dev/null || echo 0) + 120 - $(date +%s)))
  if [ "$wait" -gt 0 ] && [ "$wait" -le 120 ]; then
    echo "Fracas last started under two minutes ago, so it waits $wait seconds."
    sleep "$wait"
  fi
  touch .started
fi
exec fracas "$@"
