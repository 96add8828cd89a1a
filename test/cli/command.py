"""Runs the command and the test programs, which the environment names, in a scratch folder."""

import http.client
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from subprocess import PIPE
from urllib.parse import urlsplit

STATREG, PROGRAM, PREFORK, WATCHED = (
    os.environ[name] for name in ("STATREG", "PROGRAM", "PREFORK", "WATCHED"))
PATIENCE = 90
ARCHIVE = "statreg-archive.json"


def script(*lines):
    """Each line is as program.c describes, with spaces for tabs."""
    return "".join(line.replace(" ", "\t") + "\n" for line in lines)


def by_key(text):
    return {stat["key"]: stat for stat in json.loads(text)["stats"]}


def rows(table):
    return [" ".join(line.split()) for line in table.splitlines()]


def wait_for(what, attempt):
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)

    def record(self, name, *lines, last="write"):
        with open(name, "w") as file:
            subprocess.run(PROGRAM, input=script(*lines, last), text=True, stdout=file, check=True)
        return name

    def forget_max(self, name):
        """Leaves a snapshot only a bound for each max, as a subtraction may."""
        snapshot = json.loads(Path(name).read_text())
        for stat in snapshot["stats"]:
            if stat.get("count") and "max" in stat and stat["key"] != "timer":
                stat.update(max=None, max_bound=stat["max"])
        Path(name).write_text(json.dumps(snapshot))
        return name

    def statreg(self, *arguments, status=0, **options):
        done = subprocess.run([STATREG, *arguments], text=True, timeout=PATIENCE,
                              **{"stdout": PIPE, "stderr": PIPE, **options})
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), done)
        return done

    def output(self, *arguments, **options):
        done = self.statreg(*arguments, **options)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def refusal(self, *arguments, **options):
        done = self.statreg(*arguments, status=2, **options)
        self.assertFalse(done.stdout)
        self.assertRegex(done.stderr, r"\Astatreg: ")
        return done.stderr


class Server:
    def __init__(self, process):
        self.process = process
        self.url = urlsplit(process.stdout.readline().strip())

    def fetch(self, path, **headers):
        connection = http.client.HTTPConnection(self.url.netloc, timeout=PATIENCE)
        try:
            connection.request("GET", path, headers=headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def stats(self):
        status, text = self.fetch("/metrics.json")
        assert status == 200, text
        return by_key(text)

    def values(self, *keys):
        stats = self.stats()
        return [stats.get(key, {}).get("value") for key in keys]

    def stop(self):
        """Returns its messages."""
        self.process.terminate()
        messages = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == 0, messages
        return messages


class Worker:
    def __init__(self, process):
        self.process = process

    def tell(self, *lines, last="flush"):
        self.process.stdin.write(script(*lines, last))
        self.process.stdin.flush()
        assert self.process.stdout.readline() == "done\n"
        return self

    @property
    def report(self):
        [path] = Path("run").glob(f"{self.process.pid}-*.json")
        return path

    @property
    def live_file(self):
        [path] = Path("run").glob(f"{self.process.pid}-*.live")
        return path

    def stop(self):
        self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == 0
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate(timeout=PATIENCE)
        return self


class DirectoryTest(CommandTest):
    """Workers report into the folder `run`."""

    variables = ["STATREG_DIRECTORY"]

    def setUp(self):
        super().setUp()
        os.mkdir("run")

    def start(self, *command, interval_ms=10**7, **options):
        environment = {**os.environ, **dict.fromkeys(self.variables, "run"),
                       "STATREG_INTERVAL_MS": str(interval_ms)}
        process = subprocess.Popen(command, text=True, env=environment,
                                   **{"stdin": PIPE, "stdout": PIPE, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def worker(self, *lines, **options):
        return Worker(self.start(PROGRAM, **options)).tell(*lines)

    def serve(self, *options, under=()):
        return Server(self.start(*under, STATREG, "serve", "--port=0", "--interval=3600", *options,
                                 "run", stderr=PIPE))

    def shown(self, key):
        return by_key(self.output("show", "-f", "json", "run"))[key]["value"]


class LiveTest(DirectoryTest):
    """Workers keep live files there instead."""

    variables = ["STATREG_LIVE"]

    def order(self, process, line):
        process.stdin.write(line + "\n")
        process.stdin.flush()
        return process.stdout.readline()

    def watched(self):
        process = self.start(WATCHED)
        self.assertEqual(self.order(process, "nothing"), "done\n")
        return process
