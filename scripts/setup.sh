#!/usr/bin/env bash
# Makes sure of one tool: fetches it unless a usable one is at hand, or says what to install.
#
# usage: setup.sh CACHE go | node | golangci-lint | actionlint | chromium | promtool | openclaw VERSION | codex VERSION | claude-code VERSION
set -euo pipefail

cache=$1
tools=$cache/tools
node_version=24.16.0
PATH=$tools/bin:$PATH

has() { command -v "$1" >/dev/null; }

fail() {
  echo "$1" >&2
  exit 1
}

# conda_install adds a conda-forge package to the tools.
conda_install() {
  local verb=create
  [[ -d $tools/conda-meta ]] && verb=install
  has micromamba && micromamba "$verb" --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "$1"
}

# linter NAME VERSION PACKAGE always uses our own copy, as each release finds different faults.
linter() {
  [[ -x $tools/bin/$1 ]] && return
  echo "Fetching $1 $2 into $tools"
  conda_install "$1=$2" || GOBIN=$tools/bin go install "$3@v$2"
}

# node_is_usable checks for a version that OpenClaw runs on, and for npm.
node_is_usable() {
  hash -r
  has node && has npm && node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exitCode = (major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1'
}

# download_node adds the Node project's own build to the tools, if it has the published checksum.
download_node() {
  local url=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/v$node_version sha256=(sha256sum) name sum
  name=node-v$node_version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  has sha256sum || sha256=(shasum -a 256)
  local get=(curl --fail --silent --show-error --location --connect-timeout 20)
  mkdir -p "$tools/bin" &&
    sum=$("${get[@]}" "$url/SHASUMS256.txt" | grep " $name.tar.gz\$") &&
    "${get[@]}" --output "$cache/$name.tar.gz" "$url/$name.tar.gz" &&
    (cd "$cache" && "${sha256[@]}" -c <<<"$sum" && tar -xzf "$name.tar.gz" && rm "$name.tar.gz") &&
    ln -sf "../../$name"/bin/{node,npm,npx} "$tools/bin"
}

# unpack_promtool takes it out of Debian's package, as installing that would start a Prometheus server.
# conda-forge's package lacks it.
unpack_promtool() (
  has apt-get && mkdir -p "$tools/bin" "$cache/promtool" && cd "$cache/promtool" || exit
  ((EUID != 0)) || apt-get update -qq
  # Newer releases have a package for it alone.
  { apt-get download -qq promtool || apt-get download -qq prometheus; } 2>/dev/null &&
    dpkg-deb --extract ./*.deb . && mv usr/bin/promtool "$tools/bin" && rm -r "$cache/promtool"
)

# npm_install FOLDER PACKAGE [FLAG...] installs a package into a folder of its own.
npm_install() {
  # npm writes this file last, so an interrupted fetch is taken up again.
  [[ -f $1/node_modules/.package-lock.json ]] && return
  echo "Fetching $2 into $1"
  mkdir -p "$1"
  # Install scripts must not find the user's own OpenClaw state.
  OPENCLAW_HOME=$1 OPENCLAW_STATE_DIR=$1/state OPENCLAW_CONFIG_PATH=$1/state/openclaw.json \
    npm install --prefix "$1" --save-exact --no-audit --no-fund --loglevel=error "${@:2}"
}

case $2 in
go)
  # From 1.21 on, Go fetches the version that go.mod asks for.
  if ! has go || [[ $(go version) =~ \ go1\.(1?[0-9]|20)[^0-9] ]]; then
    fail "Go 1.21 or later is needed: install it from https://go.dev/dl/ and run this again."
  fi
  ;;
node)
  node_is_usable && exit
  echo "Fetching Node 24 into $tools"
  { conda_install "nodejs>=$node_version,<25" || download_node; } && node_is_usable ||
    fail "Node could not be fetched. Put Node 24 ($node_version or later) and npm on the PATH, and run this again."
  ;;
golangci-lint)
  linter golangci-lint 2.12.2 github.com/golangci/golangci-lint/v2/cmd/golangci-lint
  ;;
actionlint)
  linter actionlint 1.7.12 github.com/rhysd/actionlint/cmd/actionlint
  ;;
chromium)
  has chromium && exit
  if ((EUID != 0)) || ! has apt-get; then
    fail "The browser tests need \`chromium\` on the PATH. On Debian: sudo apt-get install chromium"
  fi
  echo "Installing chromium"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=120 chromium >/dev/null
  ;;
promtool)
  has promtool && exit
  echo "Fetching promtool into $tools"
  unpack_promtool ||
    fail "The test of the metrics needs Prometheus's \`promtool\` on the PATH: see https://prometheus.io/download/"
  ;;
openclaw)
  npm_install "$cache/openclaw-$3" "openclaw@$3"
  ;;
codex)
  # The tests install this plugin offline, from the npm cache that is filled here.
  npm_install "$cache/codex-$3" "@openclaw/codex@$3" --legacy-peer-deps --cache "$cache/codex-$3/npm-cache"
  ;;
claude-code)
  npm_install "$cache/claude-code-$3" "@anthropic-ai/claude-code@$3"
  ;;
*)
  echo "setup.sh: unknown tool $2" >&2
  exit 2
  ;;
esac
