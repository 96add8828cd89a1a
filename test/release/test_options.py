"""Each option and exit status of the first release's command keeps its meaning."""
import json
import shlex
import shutil
import unittest
from pathlib import Path
from subprocess import PIPE

from command import STATREG, DirectoryTest, Server, by_key

STORED = Path(__file__).resolve().parent / "1.0/stored"
FIGURES = "value count sum mean stddev min p50 p90 p99 p999 max warmups work rate".split()
READS, FREE = (rf'disk/{name}{{path="C:\\ \"x\""}}' for name in ("reads", "free_blocks"))

# The reads rise from 9 to 18.
STATUSES = {
    0: ["-h", "--help", "-V", "--version", "diff snapshot.json snapshot.json",
        "show -f timers-flat snapshot.json", "show --format=table log.jsonl",
        "diff -k *reads* -t 100 snapshot.json log.jsonl",
        "diff --key=*reads* --threshold=100 snapshot.json log.jsonl",
        "diff -k *reads* -T 9 snapshot.json log.jsonl",
        "diff -k *reads* --tolerance 9 snapshot.json log.jsonl",
        "diff -k *reads* -d down snapshot.json log.jsonl",
        "diff -k *reads* --direction=up log.jsonl snapshot.json",
        "diff -k *wait* -f min snapshot.json log.jsonl",
        "diff --figure=all log.jsonl log.jsonl",
        f"diff -f {','.join(FIGURES)} log.jsonl log.jsonl",
        "diff --allow-added part.json snapshot.json",
        "diff --allow-removed snapshot.json part.json"],
    1: ["diff snapshot.json log.jsonl",
        "diff -k *reads* -t 99 snapshot.json log.jsonl",
        "diff -k *reads* -T 8 snapshot.json log.jsonl",
        "diff -k *reads* -d up snapshot.json log.jsonl",
        "diff -k *reads* -d both snapshot.json log.jsonl",
        "diff -k *wait* -f min,max snapshot.json log.jsonl",
        "diff --allow-removed part.json snapshot.json",
        "diff --allow-added snapshot.json part.json"],
    2: ["", "no-such-command", "show", "show absent.json", "show cut.json", "show --no-such x",
        "show -f no-such snapshot.json", "show -s no-such snapshot.json", "show -n x log.jsonl",
        "diff snapshot.json", "diff snapshot.json cut.json", "diff -d no-such log.jsonl log.jsonl",
        "diff -k no-such log.jsonl log.jsonl", "diff -k *reads* -f p99 log.jsonl log.jsonl",
        "merge", "merge snapshot.json cut.json", "merge -g no-such snapshot.json",
        "report absent.json", "report -o absent/page.html snapshot.json",
        "serve", "serve -p 0 absent", "serve -p 65536 run", "top"],
}


class Options(DirectoryTest):
    def setUp(self):
        super().setUp()
        for name in "snapshot.json", "log.jsonl":
            shutil.copyfile(STORED / name, name)
        whole = json.loads(Path("snapshot.json").read_text())
        Path("part.json").write_text(json.dumps({**whole, "stats": whole["stats"][1:]}))
        Path("cut.json").write_text(json.dumps(whole)[:500])

    def text(self, line, **options):
        return self.output(*shlex.split(line), **options)

    def test_statuses(self):
        for status, lines in STATUSES.items():
            for line in lines:
                with self.subTest(line):
                    self.statreg(*line.split(), status=status)
        with open("/dev/full", "w") as full:
            self.statreg("show", "snapshot.json", status=2, stdout=full)

    def test_each_command_has_help(self):
        for command in "show", "top", "report", "diff", "merge", "serve":
            for option in "-h", "--help":
                self.assertIn(f"statreg {command}", self.output(command, option))

    def test_show(self):
        shown = self.text("show -k 'edge/*' --key='!*/w*' -k '!*less' -f json -",
                          input=Path("snapshot.json").read_text())
        self.assertEqual(list(by_key(shown)), ["edge/unused", "edge/vast"])
        for figure in FIGURES:
            self.assertIn("edge/vast", self.text(f"show -s {figure} snapshot.json"))
        for options, first in ("-s max -n 1", "wide"), ("--sort=key --limit=1", "endless"), (
                "-s key -r -n 1", "wide"), ("--sort count --reverse --limit 1", "unused"):
            table = self.text(f"show -k 'edge/*' {options} snapshot.json")
            self.assertEqual([word for word in table.split() if "edge/" in word], [f"edge/{first}"])

    def test_a_brief_diff_lists_only_failures(self):
        for option, listed in ("-q", False), ("--brief", False), ("-T0", True):
            changes = self.text(f"diff {option} -k '*reads*' -t 100 snapshot.json log.jsonl")
            self.assertEqual("reads" in changes, listed)

    def test_merge(self):
        for option, free in ("", 97), ("-g sum", 195), ("--gauges=max", 98), ("-g last", 97), (
                "-g sum -g 'min:*free*'", 97):
            merged = by_key(self.text(f"merge {option} -k '*reads*' --key '*free*' "
                                      "snapshot.json log.jsonl"))
            self.assertEqual({key: stat["value"] for key, stat in merged.items()},
                             {READS: 27, FREE: free})

    def test_report(self):
        self.assertIn("edge/vast", self.text("report log.jsonl"))
        for options in "-o page -t Nightly -k disk*", "--output=page --title=Nightly --key=disk*":
            self.assertEqual(self.text(f"report {options} log.jsonl"), "")
            page = Path("page").read_text()
            self.assertIn("Nightly", page)
            self.assertIn("disk/reads", page)
            self.assertNotIn("edge/vast", page)
            Path("page").unlink()

    def test_top_takes_its_options(self):
        """It goes on to complain of something else than an option."""
        self.assertEqual(self.refusal("top", "-k", "a*", "--key=b*", "--stale=2.5", "absent.json"),
                         self.refusal("top", "absent.json"))

    def test_serve(self):
        shutil.copytree(STORED / "workers", "run", dirs_exist_ok=True)
        for options in "-a 127.0.0.1 -p 0 -g max -i 5", (
                "--address=127.0.0.1 --port=0 --gauges=min:x* --interval=5"):
            server = Server(self.start(STATREG, "serve", *options.split(), "run", stderr=PIPE))
            self.assertEqual((server.url.hostname, server.url.path), ("127.0.0.1", "/metrics"))
            self.assertEqual(server.values(READS, "statreg/serve/workers"), [30, 0])
            status, page = server.fetch("/metrics")
            self.assertEqual(status, 200)
            self.assertRegex(page, r"(?m)^disk_stats_reads_total\{.*\} 30$")
            server.stop()


if __name__ == "__main__":
    unittest.main()
