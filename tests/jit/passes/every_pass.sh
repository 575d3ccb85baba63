#!/usr/bin/env bash
# every_pass.sh TARGET SCRATCH
set -euo pipefail
tests=$(dirname "$0")
kernel=$tests/../../../benchmarks/workloads/tiled_sharpen.cl

cruller compile "$kernel" --target "$1" --emit source >"$2.ll"
for pass in $(cruller compile --target "$1" --list-passes); do
  [[ $pass == llvm-* ]] || compgen -G "$tests/$pass/*" >/dev/null || { echo "$pass has no tests"; exit 1; }
  cruller compile "$kernel" --target "$1" --print-after "$pass" | grep -c '^define' >/dev/null
  cruller-compiler "$2.ll" --target "$1" --run-pass "$pass" >"$2.next"
  mv "$2.next" "$2.ll"
done
tail -n 1 "$2.ll" | cut -d ' ' -f 3 | base64 -d | wc -c | awk '{ exit $1 < 1000 }'  # The code is there.
