#!/usr/bin/env bash
# Installs this copy of Fracas as a service on Debian or Ubuntu. Running it again upgrades.
#   sudo deploy/install.sh
# It asks for the bot's token, unless DISCORD_TOKEN is set or an earlier run has saved one.
set -euo pipefail
umask 022

source_dir=$(dirname "$(dirname "$(readlink -f "$0")")")
settings=/etc/fracas/fracas.env
releases=/opt/fracas/releases
python=/usr/bin/python3
token=${DISCORD_TOKEN:-}
unset DISCORD_TOKEN # apt and pip have no business with it.

fail() {
  echo "$*" >&2
  exit 1
}

has_systemd() { [ -d /run/systemd/system ]; }

has_token() { grep -qsiE '^\s*DISCORD_TOKEN\s*=\W*\w' "$settings"; }

ask_for_token() {
  if [ -z "$token" ] && ! has_token && [ -t 0 ]; then
    read -rsp "Paste the bot's token (it stays hidden), or press Enter to add it later: " token || true
    echo
  fi
  token=$(tr -d "[:space:]'\"" <<<"${token#*Bot }")
  [[ $token =~ ^[A-Za-z0-9._-]*$ ]] ||
    fail "That is not a token, so nothing was changed. Copy it again from the application's Bot page."
}

install_python() {
  if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    echo "Installing Python."
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
      python3 python3-venv ca-certificates >/dev/null
  fi
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "Fracas needs Python 3.11. Use Debian 12, Ubuntu 24.04 or later, or else Docker."
}

# Built beside the running release, which a failure here leaves as it is.
build_release() {
  echo "Installing Fracas and its libraries. This takes a few minutes."
  mkdir -p "$releases"
  release=$(mktemp -d "$releases/$(date -u +%Y%m%d)-XXXX")
  trap 'rm -rf "$release"' EXIT
  chmod 755 "$release"
  "$python" -m venv "$release"
  # In its folder, as pip misreads some paths that are given with an extra.
  (cd "$source_dir" && "$release/bin/pip" install --quiet --no-cache-dir \
    --disable-pip-version-check --constraint constraints.txt '.[postgres]') ||
    fail "The installation failed, and pip says why above. The bot was left as it was."
  (cd / && "$release/bin/python" -c 'import bot.host.service') ||
    fail "This release does not load. The bot was left as it was."
}

set_up_user_and_settings() {
  id fracas >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/fracas --shell /usr/sbin/nologin fracas
  install -d -o fracas -g fracas -m 700 /var/lib/fracas
  install -d -m 700 /etc/fracas
  [ -f "$settings" ] || install -m 600 "$source_dir/deploy/fracas.env" "$settings"
  if [ -n "$token" ]; then
    local others
    others=$(grep -viE '^\s*DISCORD_TOKEN\s*=' "$settings" || true)
    (umask 077 && printf '%s\nDISCORD_TOKEN=%s\n' "$others" "$token" >"$settings.new")
    mv "$settings.new" "$settings"
  fi
  chown root:root "$settings"
  chmod 600 "$settings"
}

switch_to_release() {
  if has_systemd && [ -f /etc/systemd/system/fracas.service ]; then systemctl stop fracas; fi
  ln -sfn "$release" /opt/fracas/current
  trap - EXIT
  find "$releases" -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
  install -m 755 "$source_dir/deploy/fracas" /usr/local/bin/fracas
  install -D -m 644 "$source_dir/deploy/fracas.service" /etc/systemd/system/fracas.service
  if has_systemd; then systemctl daemon-reload; fi
}

start_service() {
  if ! has_token; then
    echo "Fracas is installed, but has no token yet. Run this again once you have one."
  elif ! has_systemd; then
    echo "Fracas is installed, but systemd is not running here. Start it with: sudo fracas run"
  else
    systemctl enable --quiet --now fracas
    sleep 10
    systemctl is-active --quiet fracas ||
      fail "Fracas is installed, but stopped at once. To see why: sudo fracas doctor"
    echo "Fracas is running. For its invite link and a check-up: sudo fracas doctor"
  fi
}

[ $# = 0 ] || fail "The installer takes no arguments. Run: sudo $0"
[ "$(id -u)" = 0 ] || fail "The installer needs root. Run: sudo $0"
command -v apt-get >/dev/null || fail "The installer is for Debian and Ubuntu. Elsewhere, use Docker."
[ -f "$source_dir/constraints.txt" ] || fail "Run the installer from a whole copy of Fracas."
ask_for_token
install_python
build_release
set_up_user_and_settings
switch_to_release
start_service
