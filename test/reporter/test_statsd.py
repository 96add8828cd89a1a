"""StatsD through collectd, and DogStatsD as it arrives. Usage: test_statsd.py FIXTURE"""

import pathlib
import re
import socket
import subprocess
import sys
import tempfile
import time
import unittest

FIXTURE = sys.argv.pop(1)
NAMES = ["$x", "a[0]", 'say "hi"', "back\\slash", "a,b", "two\nlines", "9lives", "=1+1",
         "</script>", "\x1b[31m", "x:1|c", "#@", "größe", "a.b", "a-b", "a_b", "a/b", "a__2Eb",
         "a_$", "latency__count", "latency_count"]
KINDS = """\
batch__sum:60|c
batch__count:3|c
errors:2|c
errors__detail:2|c|#detail:timed__20out
latency__sum:60|c
latency__count:3|c
latency__min:10|g
latency__max:30|g
latency__p50:20|g
latency__p90:30|g
latency__p99:30|g
level:0|g
level:-5|g
level__count:1|c
level__min:0|g
level__min:-5|g
level__max:0|g
level__max:-5|g
ratio:0|g
ratio:-0.25|g
spread__sum:60|c
spread__count:3|c
spread__min:10|g
spread__max:30|g
spread__stddev:10|g
statreg.reporter.failures:0|c|#sink:dogstatsd
zero:0|g
"""


def unescape(text):
    return re.sub(rb"__([0-9A-F]{2})", lambda m: bytes([int(m[1], 16)]), text.encode()).decode()


def bound_socket():
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("127.0.0.1", 0))
    server.settimeout(60)
    return server


class Statsd(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", cls.home / "de_DE"],
                       check=True)

    def report(self, variable, port, names, locale="de_DE"):
        subprocess.run([FIXTURE, *names], check=True, env={
            variable: f"127.0.0.1:{port}", "STATREG_INTERVAL_MS": "3600000",
            "LOCPATH": self.home, "LC_ALL": locale,
            "LSAN_OPTIONS": "detect_leaks=0"})  # glibc leaks its copy of LOCPATH

    def capture(self, variable, names, locale="de_DE"):
        with bound_socket() as server:
            self.report(variable, server.getsockname()[1], names, locale)
            server.sendto(b"", server.getsockname())
            return [data.decode("ascii") for data in iter(lambda: server.recv(65536), b"")]

    def test_every_kind_in_any_locale(self):
        self.assertEqual(self.capture("STATREG_DOGSTATSD", []), [KINDS] * 3)
        self.assertEqual(self.capture("STATREG_STATSD", NAMES),
                         self.capture("STATREG_STATSD", NAMES, "C"))

    def test_tags_give_back_any_text(self):
        names = NAMES + ["$" * 4000]
        tags = {}
        for line in "".join(self.capture("STATREG_DOGSTATSD", names)).splitlines():
            self.assertRegex(line, r"^[\w.]+:-?[\d.]+\|[cg](\|#\w+:[\w./-]+)?$")
            if match := re.fullmatch(r"by:(\d+)\|c\|#v:(.*)", line):
                tags[unescape(match[2])] = int(match[1])
        self.assertEqual(tags, {name: i for i, name in enumerate(names, 1)})

    def start_collectd(self):
        with bound_socket() as probe:
            port = probe.getsockname()[1]
        (self.home / "types.db").write_text("derive value:DERIVE:U:U\ngauge value:GAUGE:U:U\n")
        (self.home / "conf").write_text(f"""
            Hostname "host"
            BaseDir "{self.home}"
            TypesDB "{self.home}/types.db"
            Interval 0.1
            LoadPlugin statsd
            LoadPlugin csv
            <Plugin statsd>
                Host "127.0.0.1"
                Port "{port}"
            </Plugin>
            <Plugin csv>
                DataDir "{self.home}/csv"
            </Plugin>
        """)
        server = self.enterContext(
            subprocess.Popen(["/usr/sbin/collectd", "-f", "-C", self.home / "conf"]))
        self.addCleanup(server.terminate)
        self.wait_for(lambda: f" 0100007F:{port:04X} " in pathlib.Path("/proc/net/udp").read_text())
        return port

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.05)

    def collected(self):
        """The latest value of each series, from files named TYPE-NAME-YYYY-MM-DD."""
        values = {}
        for path in sorted(self.home.glob("csv/host/statsd/*")):
            if rows := path.read_text().split("\n")[1:-1]:
                kind, name = path.name[:-len("-YYYY-MM-DD")].split("-", 1)
                values[kind, unescape(name.replace(".", "/"))] = float(rows[-1].split(",")[1])
        return values

    def test_collectd_reads_every_figure(self):
        names = [name for name in NAMES if name != "latency__count"]
        self.report("STATREG_STATSD", self.start_collectd(), names)
        expected = {
            ("gauge", "level"): -5, ("gauge", "ratio"): -0.25, ("gauge", "latency__p50"): 20,
            ("derive", "latency__count"): 9, ("derive", "batch__sum"): 180,
            ("derive", "errors__detail/timed out"): 6}
        for i, name in enumerate(names, 1):
            expected["derive", name] = expected["derive", f"by/v__/{name}"] = 3 * i
        self.wait_for(lambda: expected.items() <= self.collected().items())
        collected = self.collected()
        self.assertEqual({key: collected.get(key) for key in expected}, expected)


if __name__ == "__main__":
    unittest.main()
