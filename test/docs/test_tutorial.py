"""Follows docs/tutorial.md in one shell: makes its edits, types its commands, compares outputs."""
import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
import unittest
from pathlib import Path
from subprocess import PIPE

import perfetto
import tutorial
from browser import browser
from command import PATIENCE, STATREG, wait_for
from manual import TOP
from scraping import DIRECT
from terminal import TopTest

SOURCE = Path("primes.c")
# These show process ids, or figures of the requests that run in the background.
COUNTS_VARY = re.compile(r"statreg (top|where)|/metrics|promtool|grep unfinished")
# These are right only once Prometheus has scraped twice, and the kernel has buried the server.
TAKES_A_WHILE = re.compile(r"promtool|statreg where")


def is_listening(port):
    """Without connecting, which the server would count as a request."""
    address = f"{socket.htonl(socket.INADDR_LOOPBACK):08X}:{port:04X}"
    return f"{address} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


class Tutorial(TopTest):
    def start_shell(self):
        build = Path(os.environ["STATREG_BUILD"])
        self.shell = subprocess.Popen(
            "bash", stdin=PIPE, stdout=PIPE, text=True, start_new_session=True, env={
                "PATH": f"{Path(STATREG).parent}:{os.environ['PATH']}",
                "PKG_CONFIG_PATH": str(build / "meson-uninstalled"),
                "LD_LIBRARY_PATH": f"{build}/lib:{build}/lib/http"})
        self.addCleanup(self.stop_shell)
        self.type("ulimit -c 0")

    def stop_shell(self):
        with self.shell, contextlib.suppress(ProcessLookupError):
            os.killpg(self.shell.pid, signal.SIGKILL)

    def type(self, command):
        """Returns the output and the errors, without the shell's notes on jobs that have ended."""
        self.shell.stdin.write(f"{{ {command}\n}} </dev/null &>output; echo $?\n")
        self.shell.stdin.flush()
        status = int(self.shell.stdout.readline())
        output = re.sub(r"(?m)^bash: line \d+: +\d+ .*\n", "", Path("output").read_text())
        os.remove("output")
        self.assertTrue(status == 0 or output, f"{command} failed")
        return output

    def edit(self, before, after):
        code = SOURCE.read_text()
        self.assertEqual(code.count(before), 1, before)
        SOURCE.write_text(code.replace(before, after))

    def follow(self, command, shown):
        def steady(output):
            return tutorial.steady_part(output, COUNTS_VARY.search(command))

        if command.startswith("statreg top"):
            self.top(*shlex.split(command)[2:], width=80)
            self.until(lambda screen: steady(screen)[:-1] == steady(shown), steady(shown))
            self.quit()
            return
        deadline = time.monotonic() + (PATIENCE if TAKES_A_WHILE.match(command) else 0)
        while steady(output := self.type(command)) != steady(shown) and time.monotonic() < deadline:
            time.sleep(1)
        self.assertEqual(steady(output), steady(shown), f"\n$ {command}\n{output}")
        if command == "restart":
            wait_for("the server", lambda: is_listening(8080))
        elif command.startswith("promtool"):
            self.assertGreater(float(output.split()[-2]), 0)
            with DIRECT.open("http://127.0.0.1:9099/graph", timeout=PATIENCE) as page:
                self.assertIn(b"Prometheus", page.read())

    def check_flame_graph(self):
        with browser() as driver:
            driver.get(Path("report.html").absolute().as_uri())
            frames = driver.find_element("css selector", "#flame .frames")
            self.assertCountEqual(frames.text.split(), ["root", "answer", "sieve", "count"])

    def check_trace(self):
        with perfetto.viewer() as viewer:
            trace = viewer.read(Path("crash.json").read_text())
        self.assertEqual(trace["warnings"], [])
        self.assertEqual([each["args"]["path"] for each in trace["slices"]
                          if each["name"] == "answer"], [f"{n}0000" for n in range(1, 21)] + ["-1"])
        self.assertEqual([(each["parent"], each["name"]) for each in trace["slices"]
                          if "unfinished" in each["args"]], [(None, "answer"), ("answer", "sieve")])

    def test_every_step(self):
        self.start_shell()
        SOURCE.touch()
        for action in tutorial.read():
            (self.edit if isinstance(action, tutorial.Edit) else self.follow)(*action)
        self.check_flame_graph()
        self.check_trace()
        _, finished = (TOP / "docs/examples/primes.c").read_text().split("\n", 1)
        self.assertEqual(SOURCE.read_text(), finished)


if __name__ == "__main__":
    # A network of its own, in which the page's ports are free. Nothing can be fetched from there.
    if not os.environ.get("HAS_OWN_NETWORK"):
        subprocess.run(TOP / "tools/fetch-perfetto", stdout=subprocess.DEVNULL, check=True)
        os.execvpe("unshare", [
            "unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c",
            'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh", sys.executable,
            *sys.argv], dict(os.environ, HAS_OWN_NETWORK="1"))
    unittest.main()
