"""Reads Prometheus text, OpenMetrics and CSV with real parsers. The arguments are two fixtures."""

import csv
import io
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
import unittest

from prometheus_client import parser as text_parser
from prometheus_client.openmetrics import parser as strict_parser

FIXTURE, KEYS = sys.argv.pop(1), sys.argv.pop(1)
PROMETHEUS, OPENMETRICS = "2", "3"
ODD_NAMES = [
    'q"uote', "back\\slash", "end\\", "new\nline\r\t", "\x1b[31m", "</script>", "=1+1", "$[a],b",
    "9lives", "_under", "a{b}", "# EOF", "-1", "@x", "'=x", "\uff1d1", "naïve 日本 😀", "\x02" * 2000,
]


def fixture(form, names=(), reals=(), **environment):
    return subprocess.run(
        [FIXTURE, form, *(name.encode() for name in names)],
        input=struct.pack(f"{len(reals)}d", *reals),
        env={**os.environ, "LC_ALL": "C", **environment},
        stdout=subprocess.PIPE, check=True).stdout.decode()


def stat(kind, name, value=1, unit="", group="", label=""):
    return kind, name, str(value), unit, group, label


def pages(*stats):
    words = [word for one in stats for word in one]
    return [subprocess.check_output([KEYS, form, *words]).decode()
            for form in (PROMETHEUS, OPENMETRICS)]


def series(name, **labels):
    return name, frozenset(labels.items())


def sample_lines(page):
    return [line for line in page.split("\n") if line and not line.startswith("#")]


class Exposition(unittest.TestCase):
    maxDiff = None

    def read(self, text, open_metrics, lint=False):
        """Checks a page in both formats. Returns its samples, and keeps its families."""
        result = subprocess.run(["promtool", "check", "metrics"], input=text.encode(),
                                capture_output=True)
        self.assertIn(result.returncode, [0] if lint else [0, 3], result.stderr)
        families = list(strict_parser.text_string_to_metric_families(open_metrics))
        self.families = {family.name: family for family in families}
        samples = {series(sample.name, **sample.labels): sample.value
                   for family in families for sample in family.samples}
        self.assertEqual(len(samples), len(sample_lines(text)), "a series is repeated")
        self.assertCountEqual(sample_lines(text), sample_lines(open_metrics))
        return samples

    def read_fixture(self, **inputs):
        return self.read(fixture("prometheus", **inputs), fixture("openmetrics", **inputs))

    def test_the_process_has_the_standard_series(self):
        text, open_metrics = pages(stat("process", ""))
        subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
        gauges = ["resident_memory_bytes", "virtual_memory_bytes", "virtual_memory_max_bytes",
                  "open_fds", "max_fds", "start_time_seconds", "threads"]
        expected = {"process_cpu_seconds_total": "counter",
                    **{"process_" + name: "gauge" for name in gauges}}
        for parser, page in (text_parser, text), (strict_parser, open_metrics):
            samples = [(sample, family.type) for family in
                       parser.text_string_to_metric_families(page) for sample in family.samples]
            self.assertEqual({sample.name: kind for sample, kind in samples}, expected)
            self.assertFalse([sample for sample, _ in samples if sample.labels])
            values = {sample.name: sample.value for sample, _ in samples}
            self.assertTrue(0 < values["process_cpu_seconds_total"] < 10)

    def test_every_kind(self):
        samples = self.read_fixture()
        for name, labels, value in [
            ("plain_total", {}, 100), ("past_limit_total", {}, 2**53 + 1), ("lowest", {}, -2**63),
            ("level", {}, 1), ("level_min", {}, 1), ("level_max", {}, 3),
            ("level_updates_total", {}, 3), ("load", {}, 0.75), ("load_min", {}, 0.25),
            ("negative_sum", {}, -3 * 2**63), ("negative_count", {}, 3),
            ("spread_seconds_sum", {}, 6e-8), ("spread_seconds_count", {}, 3),
            ("spread_max_seconds", {}, 3e-8), ("spread_stddev_seconds", {}, 1e-8),
            ("errors_total", {}, 0), ("errors_total", {"detail": "low"}, -2),
            ("fixed_bucket", {"le": "199.0"}, 1), ("fixed_bucket", {"le": "+Inf"}, 3),
        ]:
            self.assertEqual(samples[series(f"every_kind_{name}", group="k", **labels)], value)
        self.assertTrue(math.isnan(samples[series("every_kind_unset_min", group="k")]))
        family = self.families["every_kind_at_limit_bytes"]
        self.assertEqual((family.type, family.unit, family.documentation),
                         ("counter", "bytes", "Still a double"))

    def test_reals_read_back(self):
        reals = [0.1, -1e300, 5e-324, math.inf, -math.inf, -math.nan]
        samples = self.read_fixture(reals=reals)
        self.assertEqual([repr(samples[series(f"real_{i}", statreg_key=f"real/{i}")])
                          for i in range(len(reals))], [repr(real) for real in reals])

    def test_default_buckets_are_fixed_and_true(self):
        bounds = [0] + [2**power for power in range(39)] + [math.inf]
        edges = [max(0, 2**power + step) for power in range(42) for step in (-1, 0, 1)]
        for values in ([3], [2**63 - 1], edges):
            self.read(*pages(*(stat("histogram", "h", value) for value in values)))
            self.assertEqual(
                [(float(sample.labels["le"]), sample.value)
                 for sample in self.families["h"].samples if sample.name == "h_bucket"],
                [(bound, sum(value <= bound for value in values)) for bound in bounds])

    def test_ordinary_names_pass_lint(self):
        samples = self.read(*pages(
            stat("counter", "jobs/done"), stat("counter", "requests_total"),
            stat("counter", "busy_ms", -1500, "ms"), stat("counter", "sent_bytes", unit="bytes"),
            stat("counter", "request_count"), stat("gauge", "thread_count"),
            stat("avg", "batch", unit="rows"), stat("stddev", "a/run_ns", 5, "ns", "worker"),
            stat("histogram", "a/latency", unit="us", group="worker")), lint=True)
        self.assertLessEqual({
            series("jobs_done_total", statreg_key="jobs/done"): 1, series("requests_total"): 1,
            series("busy_seconds_total"): -1.5, series("sent_bytes_total"): 1,
            series("request_count_total"): 1, series("thread_count_value"): 1,
            series("batch_rows_sum"): 1, series("worker_run_seconds_sum", group="a"): 5e-9,
            series("worker_latency_seconds_bucket", group="a", le="1e-06"): 1,
        }.items(), samples.items())

    def test_odd_names_come_back_as_text(self):
        samples = self.read_fixture(names=ODD_NAMES)
        keys = {dict(labels).get("statreg_key"): value for (_, labels), value in samples.items()}
        for name in ODD_NAMES:
            self.assertEqual(keys[name], 1)
            self.assertIn(series("text_total", a="1", z=name, detail=name), samples)
        self.assertEqual(samples[series("every_kind_plain_total", group="k")], 100)

    def test_help_and_odd_units_come_back_as_text(self):
        name = 'a "b"\\c\nd'
        for form, parser in ("prometheus", text_parser), ("openmetrics", strict_parser):
            helps = {family.name: family.documentation
                     for family in parser.text_string_to_metric_families(fixture(form, [name]))}
            self.assertEqual(helps["text"], f"{name} [{name}]")

    def test_the_longest_texts(self):
        longest = stat("stddev", "i/" + "f" * 4094, unit="u" * 4096, group="9" * 4096)
        self.assertEqual(len(self.read(*pages(longest))), 5)

    def test_no_key_changes_the_series_of_another(self):
        labels = ["le", "quantile", "group", "detail", "statreg_key", "__x", "__name__",
                  "exported_le", "exported___x"]
        stats = [
            stat("counter", "a.b"), stat("counter", "a-b"), stat("counter", "a_b"),
            stat("gauge", "a/b"), stat("counter", "v/b", group="a"),
            stat("counter", "a_b", label="group"), stat("counter", "a_b_created"),
            stat("histogram", "x"), stat("counter", "x_count"), stat("gauge", "x_sum"),
            stat("avg", "x_bucket"), stat("histogram", "y.z"), stat("avg", "y-z"),
            stat("gauge", "y_z"), *(stat("histogram", "x", label=label) for label in labels),
        ]
        alone = [line for one in stats for line in sample_lines(pages(one)[0])]
        together = pages(*stats)
        self.assertIn(series("x_count", exported_le="v"), self.read(*together))
        self.assertEqual(self.families["x"].type, "histogram")
        self.assertCountEqual(sample_lines(together[0]), alone)

    def test_twins_both_show_their_key(self):
        self.assertEqual(
            self.read(*pages(stat("counter", "x", 1), stat("counter", "x_total", 2))),
            {series("x_total", statreg_key="x"): 1, series("x_total", statreg_key="x_total"): 2})

    def test_a_negative_figure_costs_only_its_own_type(self):
        self.read(*pages(stat("counter", "a", -1), stat("avg", "b", -1), stat("counter", "c")))
        self.assertEqual(
            {name: family.type for name, family in self.families.items()},
            {"a_total": "unknown", "b_sum": "unknown", "b_count": "unknown", "c": "counter"})

    def test_any_mix_of_near_names_is_a_valid_page(self):
        words = ["total", "count", "sum", "bucket", "created", "min", "value", "ns", "seconds"]
        choose = random.Random(1).choice
        stats = {}
        for root in range(300):
            for _ in range(8):
                name = f"x{root}" + "".join(
                    choose("___.") + choose(words) for _ in range(choose([0, 0, 1, 1, 2])))
                kind = choose(["counter"] * 4 + ["gauge", "gauge", "avg", "stddev", "histogram"])
                label = choose(["", "", "a"])
                value = choose([1] * 9 + [1 if kind == "histogram" else -1])
                stats[name, label] = stat(kind, name, value, choose(["", "", "", "ns", "count"]),
                                          label=label)
        sizes = {"counter": 1, "gauge": 1, "avg": 2, "stddev": 5, "histogram": 45}
        self.assertEqual(len(self.read(*pages(*stats.values()))),
                         sum(sizes[one[0]] for one in stats.values()))

    def test_locale_changes_no_byte(self):
        inputs = {"names": ODD_NAMES, "reals": [1234567.5, 1.5e-30, 2.5e300]}
        with tempfile.TemporaryDirectory() as locales:
            subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", f"{locales}/de_DE"],
                           check=True)
            for form in ("prometheus", "openmetrics", "csv"):
                self.assertEqual(fixture(form, **inputs, LOCPATH=locales, LC_ALL="de_DE"),
                                 fixture(form, **inputs))


class Csv(unittest.TestCase):
    def rows(self, **inputs):
        text = fixture("csv", **inputs)
        self.assertTrue(text.endswith("\r\n"))
        header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
        return [dict(zip(header, row, strict=True)) for row in rows]

    def test_every_kind(self):
        figures = {}
        for row in self.rows(reals=[math.nan]):
            self.assertEqual(row.pop("time_ns"), "1700000000123456789")
            key = row.pop("key"), row.pop("detail")
            figures[key] = " ".join(f"{name}={cell}" for name, cell in row.items() if cell)
        self.assertLessEqual({
            ("k/past_limit", ""): f"kind=counter value={2**53 + 1}",
            ("k/lowest", ""): f"kind=gauge value={-2**63}",
            ("k/unset", ""): "kind=gauge value=0 count=0",
            ("k/load", ""): "kind=real_gauge value=0.75 count=3 min=0.25 max=0.75",
            ("real/0", ""): "kind=real_gauge value=NaN",
            ("k/negative", ""): f"kind=avg count=3 sum={-3 * 2**63} mean={-2.0**63}",
            ("k/spread", ""): "kind=stddev unit=ns count=3 sum=60 mean=20 stddev=10 min=10 max=30",
            ("k/errors", ""): f"kind=detailed value={2**63 - 3}",
            ("k/errors", "low"): "kind=detailed value=-2",
            ("k/fixed", ""): f"kind=histogram count=3 sum=1030 mean={1030 / 3} min=30 max=500 "
                             "p50=275 p90=500 p99=500 p999=500",
        }.items(), figures.items())

    def test_odd_names_come_back_and_are_no_formulas(self):
        rows = self.rows(names=ODD_NAMES)
        for column in "key", "detail", "unit":
            cells = [row[column] for row in rows]
            self.assertFalse([cell for cell in cells if cell.startswith(tuple("=+-@\uff1d"))])
            self.assertLessEqual(set(ODD_NAMES), {cell.removeprefix("'") for cell in cells})


unittest.main()
