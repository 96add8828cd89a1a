"""A snapshot that never ends is refused at the limit on size."""
import subprocess
import sys

SCRIPT = """(printf '{"x":['; yes "\\"$1\\",") | "$0" /dev/stdin"""

done = subprocess.run(["sh", "-c", SCRIPT, sys.argv[1], "a" * 4096], capture_output=True)
assert (done.returncode, done.stdout) == (1, b""), done
assert b"/dev/stdin:1:1: the snapshot is larger than the limit of 1024 MiB" in done.stderr, done
