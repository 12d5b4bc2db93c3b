#!/usr/bin/env bash
# Fails if the code generated from proto/ is stale. It changes no file.
set -euo pipefail

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
npm run --silent generate -- --output "$fresh"
if ! diff -ru -x '*.proto' proto "$fresh/proto" || ! diff -ru plugin/gen "$fresh/plugin/gen"; then
  echo "The generated code is stale: run \`npm run generate\` and commit the result." >&2
  exit 1
fi
