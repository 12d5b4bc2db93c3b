#!/usr/bin/env bash
# Fetches one tool into the cache, unless a usable one is at hand.
#
# usage: setup.sh CACHE node | golangci-lint | openclaw VERSION
set -euo pipefail

cache=$1
tools=$cache/tools
golangci_version=2.12.2
PATH=$tools/bin:$PATH

has() { command -v "$1" >/dev/null; }

# conda_install adds a conda-forge package to the tools.
conda_install() {
  local verb=create
  [[ -d $tools/conda-meta ]] && verb=install
  micromamba "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "$1"
}

case $2 in
node)
  # The versions that OpenClaw runs on.
  supported='const [major, minor] = process.versions.node.split(".").map(Number);
    process.exitCode = (major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1'
  has node && node -e "$supported" && exit
  if ! has micromamba; then
    echo "Node 24.16 or a later 24 is needed. Install it, or install micromamba and it is fetched for you." >&2
    exit 1
  fi
  echo "Fetching Node 24 into $tools"
  conda_install 'nodejs>=24.16,<25'
  ;;
golangci-lint)
  # Always our own copy, as each release finds different faults.
  [[ -x $tools/bin/golangci-lint ]] && exit
  echo "Fetching golangci-lint $golangci_version into $tools"
  if has micromamba; then
    conda_install "golangci-lint=$golangci_version"
  else
    GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
  fi
  ;;
openclaw)
  dir=$cache/openclaw-$3
  # npm writes this file last, so an interrupted fetch is taken up again.
  [[ -f $dir/node_modules/.package-lock.json ]] && exit
  echo "Fetching OpenClaw $3 into $dir"
  mkdir -p "$dir"
  # Its install scripts must not find the user's own OpenClaw state.
  OPENCLAW_HOME=$dir OPENCLAW_STATE_DIR=$dir/state OPENCLAW_CONFIG_PATH=$dir/state/openclaw.json \
    npm install --prefix "$dir" --save-exact --no-audit --no-fund --loglevel=error "openclaw@$3"
  ;;
*)
  echo "setup.sh: unknown tool $2" >&2
  exit 2
  ;;
esac
