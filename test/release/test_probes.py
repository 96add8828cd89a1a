"""Usage: test_probes.py PROGRAM [PLUGIN...]. gdb reads the probes that probes.c fires."""
import re
import subprocess
import sys
import tempfile
import unittest

COMMAND = sys.argv[1:]
NAMES = ["total", "mean", "spread", "parts", "sizes", "steps", "kernel", "level", "mark",
         "scope_begin", "scope_end"]
SCRIPT = r"""
set debuginfod enabled off
set disable-randomization off
tbreak run_probe_cases
run
set language c
"""
WATCH = r"""
break -probe-stap statreg:NAME
commands
  printf "fired NAME %s", (char *)$_probe_arg0
  set $i = 1
  while $i < $_probe_argc
    eval "printf \" %%ld\", $_probe_arg%d", $i
    set $i = $i + 1
  end
  printf "\n"
  continue
end
"""


def firings():
    total = 0
    for n in 10, 20, 30:
        total += n
        for name in NAMES[:7]:
            yield f"{name} probed {total} {n}" + {"parts": " 2"}.get(name, "")
        total += n
        for name in reversed(NAMES[:7]):
            more = {"parts": " 2", "mean": " 1 2 3 4 -5"}.get(name, "")
            yield f"{name} probed {total} {n}{more}"
        yield from [f"level other {n} {n}", f"mark other -1 {n} 1", "scope_begin watched",
                    "scope_begin inner", f"scope_end inner {n}", f"scope_end watched {n}"]


class Probes(unittest.TestCase):
    maxDiff = None

    def test_arguments(self):
        with tempfile.NamedTemporaryFile("w") as script:
            print(SCRIPT, *(WATCH.replace("NAME", name) for name in NAMES), "continue",
                  sep="\n", file=script, flush=True)
            log = subprocess.run(
                ["gdb", "-nx", "-batch", "-x", script.name, "--args", COMMAND[0], "--probes",
                 *COMMAND[1:]], stdout=subprocess.PIPE, text=True, check=True).stdout
        self.assertIn("exited normally", log)
        pairs = len(re.findall("^Sides ", log, re.MULTILINE))
        self.assertGreater(pairs, 0)
        self.assertEqual(re.findall("^fired (.*)", log, re.MULTILINE), pairs * list(firings()))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
