# shellcheck shell=bash
# Each example's `run` begins with this. It then works in a temporary folder.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "${COCHLET_EXECUTABLE:-$here/../../../build/release/cochlet}")
cochlet() { "$program" "$@"; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
