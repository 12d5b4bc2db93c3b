#!/usr/bin/env bash
# Installs the package into the user's OpenClaw, selects it and checks it.
#
# usage: install.sh PACKAGE
set -euo pipefail

if ! command -v openclaw >/dev/null; then
  echo "openclaw is not on the PATH. Install OpenClaw first, or try \`make demo\`, which needs none." >&2
  exit 1
fi
openclaw plugins install "$1" --force --accept-capabilities
openclaw config set plugins.slots.contextEngine compressor
openclaw compressor doctor
echo "Installed. If the Gateway is running, restart it: openclaw gateway restart"
