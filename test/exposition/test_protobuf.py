"""Protobuf scrapes, read with Prometheus's own schema and by a real Prometheus."""

import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.internal.decoder import _DecodeVarint
from prometheus_client.parser import text_string_to_metric_families

SERVED = sys.argv.pop(1)
PATIENCE = 90
SCHEMAS = "/usr/share/gocode/src/github.com/prometheus/client_model"
PROTOBUF = ("application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; "
            "encoding=delimited")
TYPES = ["counter", "gauge", "summary", "untyped", "histogram"]
ODD = 'q"uo\\te\n{a="b",} 日本\\'


def load_schema():
    files = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output([
        "protoc", f"-I{SCHEMAS}", "--include_imports", "-o/dev/stdout",
        "io/prometheus/client/metrics.proto"]))
    return message_factory.GetMessages(files.file)["io.prometheus.client.MetricFamily"]


Family = load_schema()


def fetch(port, path, accept="*/*"):
    request = Request(f"http://127.0.0.1:{port}{path}", headers={"Accept": accept})
    with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
        return reply.headers["Content-Type"], reply.read()


def wait_for(what, attempt):
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


def samples_of(family):
    for metric in family.metric:
        labels = {label.name: label.value for label in metric.label}
        figures = getattr(metric, TYPES[family.type])
        assert metric.HasField(TYPES[family.type])
        if hasattr(figures, "value"):
            yield family.name, labels, figures.value
            continue
        yield family.name + "_sum", labels, figures.sample_sum
        yield family.name + "_count", labels, figures.sample_count
        for bucket in getattr(figures, "bucket", []):
            yield family.name + "_bucket", {**labels, "le": bucket.upper_bound}, \
                bucket.cumulative_count


def comparable(name, labels, value):
    labels = {key: float(text) if key == "le" else text for key, text in labels.items()}
    return repr((name, sorted(labels.items()), float(value)))


def native_buckets(histogram):
    buckets, deltas, index, count = {}, iter(histogram.positive_delta), 0, 0
    for span in histogram.positive_span:
        index += span.offset
        for _ in range(span.length):
            count += next(deltas)
            buckets[index] = count
            index += 1
    return buckets


def latencies(seed):
    draw = random.Random(seed).lognormvariate
    return [round(draw(14 + seed, 1.5)) for _ in range(5000)]


class Protobuf(unittest.TestCase):
    maxDiff = None

    def start(self, *command, **options):
        process = subprocess.Popen(command, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def setUp(self):
        self.server = self.start(SERVED, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.port = int(self.server.stdout.readline())

    def update(self, kind, name, *values, unit="", label="", bounds=""):
        words = kind, name, unit, label, bounds, " ".join(map(str, values))
        self.server.stdin.write("".join(word + "\0" for word in words).encode())
        self.server.stdin.flush()
        self.assertEqual(self.server.stdout.readline(), b"done\n")

    def scrape(self):
        content_type, body = fetch(self.port, "/metrics", PROTOBUF)
        self.assertEqual(content_type, PROTOBUF)
        families, at = {}, 0
        while at < len(body):
            size, at = _DecodeVarint(body, at)
            family = Family.FromString(body[at:at + size])
            self.assertNotIn(family.name, families)
            families[family.name] = family
            at += size
        return families

    def histogram(self, name):
        return self.scrape()[name].metric[0].histogram

    def assert_same_as_text(self):
        families, text = self.scrape(), fetch(self.port, "/metrics")[1].decode()
        self.assertCountEqual(
            [comparable(*sample) for family in families.values() for sample in samples_of(family)],
            [comparable(*sample[:3]) for family in text_string_to_metric_families(text)
             for sample in family.samples])
        self.assertCountEqual(
            [line for name, family in families.items() for line in (
                f"# HELP {name} " + family.help.replace("\\", "\\\\").replace("\n", "\\n"),
                f"# TYPE {name} {TYPES[family.type]}")],
            [line for line in text.split("\n") if line.startswith("#")])

    def update_every_kind(self, turn):
        kinds = ["counter", "gauge", "avg", "stddev", "histogram"]
        for kind in kinds + [f"real_{kind}" for kind in kinds] + ["detailed"]:
            for label in "", ODD, "long" * 50:
                self.update(kind, f"{kind}/time", 3 * turn, 1500, turn, unit="us", label=label)
            self.update(kind, f"{kind}_speed", turn, unit="m/s")
            self.update(kind, f"{kind}_unused")
        self.update("histogram", "own", 10, 11, 500 * turn, bounds="own")
        self.update("histogram", "round", 0, 5000000, turn, unit="ns", bounds="round")
        for kind, name in ("gauge", "a.b"), ("avg", "a-b"), ("histogram", "a/b"):
            self.update(kind, name, turn)

    def test_it_holds_what_the_text_does_as_figures_and_keys_change(self):
        self.assertEqual(self.scrape(), {})
        for turn in range(1, 5):
            self.update_every_kind(turn)
            if turn == 3:
                self.update("counter", "a_new_key", -7)
            self.assert_same_as_text()
        # The packaged schema is older than the field for a unit.
        self.assertIn(b"\x2a\x07seconds", self.scrape()["round_seconds"].SerializeToString())

    def test_only_delimited_families_are_offered(self):
        for accept in ("application/vnd.google.protobuf", PROTOBUF.replace("delimited", "text"),
                       PROTOBUF.replace("MetricFamily", "Other"), f"{PROTOBUF};q=0.1,text/plain"):
            self.assertRegex(fetch(self.port, "/metrics", accept)[0], "^text/plain")

    def test_native_buckets_lose_nothing_and_never_fall(self):
        for bounds, error in ("", 1 / 128), ("round", 0.0125):
            values, before = [], {}
            for more in [1000], [1007], [0, 0, 1, 10**14], latencies(0), latencies(1):
                self.update("histogram", f"h{bounds}", *more, unit="ns", bounds=bounds)
                values = sorted(values + more)
                histogram = self.histogram(f"h{bounds}_seconds")
                buckets = native_buckets(histogram)
                self.assertEqual(histogram.zero_count, values.count(0))
                self.assertTrue(all(buckets[index] >= before[index] for index in before))
                indexes = [index for index, count in buckets.items() for _ in range(count)]
                for value, index in zip(values[values.count(0):], indexes, strict=True):
                    low, high = (1e9 * 2 ** (i / 2**histogram.schema) for i in (index - 1, index))
                    self.assertTrue(low / (1 + error) < value <= high / (1 - error), value)
                before = buckets

    def test_the_whole_range_fits(self):
        self.update("histogram", "h", 1, 2, 64, 2**63 - 1)
        self.assertEqual(native_buckets(self.histogram("h")), {0: 1, 64: 1, 384: 1, 4032: 1})
        self.update("histogram", "r", 2**63 - 1, bounds="round")
        self.assertEqual(native_buckets(self.histogram("r")), {math.ceil(64 * math.log2(1e14)): 1})

    def test_an_empty_histogram_is_native(self):
        self.update("histogram", "h")
        self.assertEqual([(span.offset, span.length) for span in self.histogram("h").positive_span],
                         [(0, 0)])

    def test_own_bounds_keep_their_whole_family_classic(self):
        self.update("histogram", "h", 5, label="a")
        self.update("histogram", "h", 5, label="b", bounds="own")
        self.assertEqual([(len(metric.histogram.bucket), metric.histogram.HasField("schema"))
                          for metric in self.scrape()["h"].metric], [(41, False), (3, False)])

    def test_round_bounds_have_exact_counts(self):
        bounds = [0, 1, 5] + [step * 10**power for power in range(13) for step in (10, 25, 50)]
        bounds.append(10**14)
        values = [max(0, bound + step) for bound in bounds for step in (-1, 0, 1)]
        self.update("histogram", "h", *values, unit="ns", bounds="round")
        self.assertEqual(
            [(one.upper_bound, one.cumulative_count) for one in self.histogram("h_seconds").bucket],
            [(bound / 1e9, sum(value <= bound for value in values))
             for bound in bounds + [math.inf]])
        for text in b'le="0.005"', b'le="0.25"':
            self.assertIn(text, fetch(self.port, "/metrics")[1])

    def test_exemplars_are_in_their_buckets(self):
        for sample, trace in (5000000, "abc"), (2**60 + 1, "slow"):
            self.update("traced", "h", sample, trace, unit="ns", bounds="round")
        histogram = self.histogram("h_seconds")
        found = {bucket.upper_bound: bucket.exemplar
                 for bucket in histogram.bucket if bucket.HasField("exemplar")}
        self.assertEqual(
            {bound: (one.value, {label.name: label.value for label in one.label})
             for bound, one in found.items()},
            {0.005: (0.005, {"trace_id": "abc"}),
             math.inf: (2**60 / 1e9, {"trace_id": "slow", "span_id": "odd"})})
        for one in found.values():
            self.assertAlmostEqual(one.timestamp.seconds, time.time(), delta=3600)
            # Field 16 has them again, for the native histogram. The packaged schema lacks it.
            packed = one.SerializeToString()
            self.assertIn(b"\x82\x01%c%s" % (len(packed), packed), histogram.SerializeToString())

    def start_prometheus(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        config, log = Path(scratch.name, "prometheus.yml"), Path(scratch.name, "log")
        config.write_text(json.dumps({
            "global": {"scrape_interval": "1s"},
            "scrape_configs": [
                {"job_name": "served", "static_configs": [{"targets": [f"127.0.0.1:{self.port}"]}]}
            ],
        }))
        with log.open("w") as stream:
            self.start("prometheus", f"--config.file={config}", "--web.listen-address=127.0.0.1:0",
                       "--enable-feature=native-histograms,exemplar-storage",
                       f"--storage.tsdb.path={scratch.name}/data", stderr=stream)
        self.prometheus = int(wait_for("Prometheus's port", lambda: re.search(
            r'"Listening on" address=127\.0\.0\.1:(\d+)\s', log.read_text()))[1])

    def query(self, expression, moment=""):
        try:
            body = fetch(self.prometheus,
                         "/api/v1/query?" + urlencode({"query": expression, "time": moment}))[1]
        except HTTPError as error:
            self.assertEqual(error.code, 503, "only starting up is an excuse")
            return []
        return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]]

    def test_prometheus_finds_the_quantiles(self):
        loads = {(bounds, seed): latencies(seed) for bounds in ("", "round") for seed in range(4)}
        for (bounds, seed), values in loads.items():
            self.update("histogram", f"h{bounds}{seed}", *values, unit="ns", bounds=bounds)
        self.update("real_histogram", "real", *(value / 1e6 for value in loads["", 0]), unit="ms")
        self.update("traced", "traced", 250, "abc", unit="ms", bounds="own")
        self.update_every_kind(1)
        self.start_prometheus()
        # Every query asks about one scrape, since one that times out hides the series.
        [moment] = wait_for("a scrape", lambda: self.query("timestamp(up) and up == 1"))

        for (bounds, seed), values in loads.items():
            for q in 0.5, 0.99:
                true = sorted(values)[round(q * len(values)) - 1] / 1e9
                [found] = self.query(f"histogram_quantile({q}, h{bounds}{seed}_seconds)", moment)
                self.assertAlmostEqual(found / true, 1, delta=0.025)
        for expression, value in [
            ("histogram_count(h0_seconds)", 5000), ("histogram_count(histogram_unused)", 0),
            ('own_bucket{le="10.0"}', 1), ("avg_speed_count", 1), ("a_b", 1),
            ("counter_speed_total", 1), ("sum(detailed_speed_total)", 1),
        ]:
            self.assertEqual(self.query(expression, moment), [value], expression)
        [found] = self.query("histogram_quantile(0.99, real_seconds)", moment)
        self.assertAlmostEqual(found / sorted(loads["", 0])[4949] * 1e9, 1, delta=0.025)
        [series] = wait_for("the exemplar", lambda: json.loads(fetch(
            self.prometheus, "/api/v1/query_exemplars?query=traced_seconds_bucket")[1])["data"])
        self.assertEqual([(one["labels"], one["value"]) for one in series["exemplars"]],
                         [({"trace_id": "abc"}, "0.25")])


unittest.main()
