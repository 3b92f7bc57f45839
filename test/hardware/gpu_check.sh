#!/usr/bin/env bash
# Tests `script/gpu-check run` on archives of stand-in programs. It needs no GPU.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
folder=anylane-gpu-check
mkdir -p $folder/{bin,sanitizer}
cp "$source_dir/script/lib/gpu-run" $folder/run
echo "a stand-in" > $folder/build

program() {
    printf '#!/bin/sh\n%s\n' "$2" > "$folder/$1"
    chmod +x "$folder/$1"
}

# run <status> <argument>...: runs the plan on the standard input.
run() {
    local status=0
    cat > $folder/plan
    tar -c -f archive.tar $folder
    "$source_dir/script/gpu-check" run archive.tar --report report "${@:2}" > output 2>&1 || status=$?
    ((status == $1)) || { cat output; echo "expected the status $1, not $status"; exit 1; }
}

expect() { grep -qE -- "$1" report || { cat report; echo "expected in the report: $1"; exit 1; }; }
refute() { ! grep -qE -- "$1" report || { cat report; echo "not expected in the report: $1"; exit 1; }; }

program bin/hardware_card 'echo "Stand-in 9000"'
program bin/pass 'echo chatter; echo "note: on $ANYLANE_DEVICE"'
program bin/fail 'echo "2 is not 3"; exit 1'
program bin/crash 'kill -KILL $$'
program bin/skip 'echo "skipped: needs two"; exit 77'
program bin/no_cufft 'echo "error while loading shared libraries: libcufft.so.12"; exit 127'
program bin/no_cusolver 'echo "error while loading shared libraries: libcusolver.so.12"; exit 127'
program bin/hang 'exec sleep 1000'
program bin/deaf 'trap "" TERM; exec sleep 1000'
program bin/contest 'echo "$1/manual_time 5 us, MISSED"'
program sanitizer/compute-sanitizer 'echo "note: sanitized $1"'

run 0 << 'PLAN'
stage 100 2 200 Good
first bin/pass
lonely bin/skip
fft bin/no_cufft
linalg bin/no_cusolver
race bin/contest ^(a|b)*
memcheck compute-sanitizer bin/pass
PLAN
expect '^Card: +Stand-in 9000$'
expect '^note: on cuda:0$'
refute chatter
expect '^skipped +lonely .*needs two$'
expect '^skipped +fft .*cuFFT was not found'
expect '^skipped +linalg .*cuSOLVER or a library'
expect '^\^\(a\|b\)\*/manual_time'
expect '^note: sanitized bin/pass$'
expect '^3 passed, 3 skipped, 0 failed, 0 hung, 0 out of time'
expect '^Contests below their target: 1\.$'

run 1 << 'PLAN'
stage 50 2 1 Hanging
sleeper bin/hang
stubborn bin/deaf
stage 100 1 100 Failing
wrong bin/fail
killed bin/crash
missing bin/absent
last bin/pass
PLAN
expect '^HUNG +sleeper'
expect '^HUNG +stubborn'
expect '^FAILED +wrong .*status 1$'
expect '^2 is not 3$'
expect '^FAILED +killed .*status 137$'
expect '^FAILED +missing .*status 127$'
expect '^1 passed, 0 skipped, 3 failed, 2 hung'

# A stage ends at its share of the time, and leaves the rest to the next.
run 3 --seconds 205 << 'PLAN'
stage 1 1 1000 Slow
sleeper bin/hang
late bin/pass
stage 100 1 100 Next
last bin/pass
PLAN
expect '^(CUT|NOT-RUN) +sleeper'
expect '^NOT-RUN +late'
expect '^passed +last'

program bin/hardware_card 'echo "no NVIDIA driver is installed"; exit 1'
run 2 <<< $'stage 100 1 100 Any\nfirst bin/pass'
expect 'no NVIDIA driver is installed'
expect 'Nothing was tested'
refute first
