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
# An earlier uninstall leaves the plugin disabled, and an install does not undo that.
openclaw plugins enable compressor --accept-capabilities
# Recall works without the model, by words alone, and doctor says how to get it later.
openclaw compressor model fetch || true
# On Codex and CLI backends, this also names the permission that the plugin needs there.
openclaw compressor doctor
