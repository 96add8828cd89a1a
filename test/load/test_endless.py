"""Input that never ends is refused at the limit that it passes, in little memory."""
import subprocess
import sys

CASES = [
    ('{"x":[', 'yes "\\"$long\\","', "1:1: the snapshot is larger than the limit of 1024 MiB"),
    ('{"stats":[{"key":"', "tr '\\0' a </dev/zero", "1:11: the value that starts here is larger"),
    ('{"stats":[{"bounds":[', "yes 1,", "1:11: the value that starts here is larger"),
    ('{"x":', "tr '\\0' 1 </dev/zero", "1:6: the value that starts here is larger"),
    ('{"', "yes '\\n' | tr -d '\\n'", "1:2: the value that starts here is larger"),
    ('{"x":', "yes [", "512:1: arrays and objects nest deeper"),
]

for start, rest, message in CASES:
    script = f'long=$2; (printf %s "$1"; {rest}) | (ulimit -v 200000; "$0" /dev/stdin)'
    done = subprocess.run(["bash", "-c", script, sys.argv[1], start, "a" * 4096],
                          capture_output=True)
    assert (done.returncode, done.stdout) == (1, b""), done
    assert f"/dev/stdin:{message}".encode() in done.stderr, done
