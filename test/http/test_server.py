"""The example server under a real Prometheus. The argument is the example program."""

import gzip
import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from prometheus_client.openmetrics.parser import text_string_to_metric_families

SERVER = sys.argv.pop(1)
PATIENCE = 90
TRACE = "5d1c0a7e93b2486fa1c4e8077f3b9d20"
SIZES = {"small": 100, "large": 100_000}


def fetch(port, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


def wait_for(what, attempt):
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Example(unittest.TestCase):
    moment = ""  # The time that queries ask about; empty means the present.

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.root = self.scratch / "root"
        (self.root / "sub").mkdir(parents=True)
        for name, size in SIZES.items():
            (self.root / name).write_bytes(b"x" * size)
        self.server = self.start(SERVER, self.root, "0", "0", stdout=subprocess.PIPE, text=True)
        self.files, self.metrics = (
            urlsplit(self.server.stdout.readline().split()[1]).port for _ in range(2))

    def start(self, *command, **options):
        process = subprocess.Popen(command, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def start_prometheus(self):
        config, log = self.scratch / "prometheus.yml", self.scratch / "log"
        config.write_text(json.dumps({
            "global": {"scrape_interval": "250ms"},
            "scrape_configs": [{
                "job_name": "files",
                "static_configs": [{"targets": [f"127.0.0.1:{self.metrics}"]}],
            }],
        }))
        with log.open("w") as stream:
            self.start("prometheus", f"--config.file={config}", "--web.listen-address=127.0.0.1:0",
                       "--enable-feature=exemplar-storage",
                       f"--storage.tsdb.path={self.scratch / 'data'}", stderr=stream)
        self.prometheus = int(wait_for("Prometheus's port", lambda: re.search(
            r'"Listening on" address=127\.0\.0\.1:(\d+)\s', log.read_text()))[1])
        wait_for("Prometheus to be ready", lambda: fetch(self.prometheus, "/-/ready")[0] == 200)

    def query(self, expression):
        question = urlencode({"query": expression, "time": self.moment})
        status, body = fetch(self.prometheus, "/api/v1/query?" + question)
        self.assertEqual(status, 200, body)
        return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]]

    def test_prometheus_sees_a_known_load(self):
        self.start_prometheus()
        fetch(self.files, "/small", traceparent=f"00-{TRACE}-7be2419c05d3a6f8-01")
        load = [("/small",)] * 379 + [("/large",)] * 20 + [("/none",)] * 7 + [("/", "PUT")] * 3
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda request: fetch(self.files, *request), load))
        # Every later query asks about that scrape, since one that times out hides the series.
        [self.moment] = wait_for("a scrape of the whole load", lambda: self.query(
            "timestamp(server_requests_total) and server_requests_total >= 410"
            " and server_latency_seconds_count >= 410"))

        self.assertEqual(self.query("server_requests_total"), [410])
        self.assertEqual(self.query("server_latency_seconds_count"), [410])
        for code, count in (200, 400), (404, 7), (405, 3):
            self.assertEqual(self.query(f'server_replies_total{{code="{code}"}}'), [count])
        self.assertEqual(self.query("server_file_size_bytes_sum"), [380 * 100 + 20 * 100_000])

        # Prometheus interpolates, so it can only be held to the bucket of the true quantile.
        page = fetch(self.metrics, "/metrics", Accept="application/openmetrics-text")[1].decode()
        families = {family.name: family for family in text_string_to_metric_families(page)}

        def check_quantile(name, q, least, most):
            bounds = [0] + [float(sample.labels["le"]) for sample in families[name].samples
                            if sample.name.endswith("_bucket")]
            low = max(bound for bound in bounds if bound < least)
            high = min(bound for bound in bounds if bound >= most)
            [estimate] = self.query(f"histogram_quantile({q}, {name}_bucket)")
            self.assertTrue(low <= estimate <= high < 20 * most, (name, low, estimate, high))

        check_quantile("server_file_size_bytes", 0.5, 100, 100)
        check_quantile("server_file_size_bytes", 0.99, 100_000, 100_000)
        stats = json.loads(fetch(self.metrics, "/metrics.json")[1])["stats"]
        [latency] = (stat for stat in stats if stat["key"] == "files/latency")
        zipped = fetch(self.metrics, "/metrics.json?window=1h", **{"Accept-Encoding": "gzip"})[1]
        self.assertIn(latency, json.loads(gzip.decompress(zipped))["stats"])
        p99 = latency["p99"] / 1e9
        check_quantile("server_latency_seconds", 0.99, 0.98 * p99, 1.02 * p99)

        [recorded] = latency["exemplars"]
        [parsed] = (sample for sample in families["server_latency_seconds"].samples
                    if sample.exemplar)
        self.assertEqual(parsed.exemplar[:2], ({"trace_id": TRACE}, recorded["value"] / 1e9))
        question = "/api/v1/query_exemplars?query=server_latency_seconds_bucket"
        [stored] = json.loads(fetch(self.prometheus, question)[1])["data"]
        [exemplar] = stored["exemplars"]
        self.assertEqual((exemplar["labels"], float(exemplar["value"])), parsed.exemplar[:2])
        bound = float(stored["seriesLabels"]["le"])
        self.assertTrue(bound / 2 < parsed.exemplar.value <= bound)
        self.assertAlmostEqual(exemplar["timestamp"], recorded["time_ns"] / 1e9, delta=0.002)

    def test_it_serves_only_regular_files_inside_its_folder(self):
        outside = self.scratch / "outside"
        outside.write_text("outside")
        (self.root / "sub/a b").write_text("inside")
        (self.root / "link").symlink_to(outside)
        (self.root / "up").symlink_to(self.scratch)
        os.mkfifo(self.root / "fifo")

        self.assertEqual(fetch(self.files, "/sub//a%20b"), (200, b"inside"))
        for path in ("/../outside", "/sub/../../outside", "/%2e%2e%2foutside", f"/{outside}",
                     "/link", "/up/outside", "/fifo", "/sub", "/"):
            self.assertEqual(fetch(self.files, path), (404, b""), path)
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE), 0)

    def test_a_port_in_use_is_explained(self):
        second = subprocess.run([SERVER, self.root, "0", str(self.metrics)], text=True,
                                capture_output=True, timeout=PATIENCE)
        self.assertEqual(second.returncode, 1)
        self.assertIn("the port is in use", second.stderr)


if __name__ == "__main__":
    unittest.main()
