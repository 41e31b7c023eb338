#!/bin/sh
# Compiles a copy of tile.cu, which fails, then repairs it and compiles it again.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/demo"
cp "$(dirname "$0")/tile.cu" "$scratch/demo"
cd "$scratch/demo"
export NVWRAP_STATE_DIR="$scratch/state"

run() {
    printf '\n$ %s\n' "$*"
    "$@"
}
run nvwrap tile.cu -o tile || true
run nvwrap fix
run nvwrap tile.cu -o tile
echo "It compiled and linked."
