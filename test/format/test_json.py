"""Reads the JSON snapshot with Python's parser. The argument is the fixture program."""

import json
import math
import os
import random
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest

# In a cross build, Meson names the emulator here.
EMULATOR = shlex.split(os.environ.get("MESON_EXE_WRAPPER", ""))
FIXTURE = sys.argv.pop(1)
INT64_MAX = 2**63 - 1
ODD_NAMES = [
    'q"uote', "back\\slash", "new\nline\r\t", "\x1b[31m", "</script><!--", "=1+1", "$[a],b",
    "\x01\x7f\x9b", "\u202eevil\u2066\u2028", "naïve 日本 😀 \ufffd", "\x02" * 2000,
]


def run(form="json", names=(), reals=(), **environment):
    return subprocess.run(
        [*EMULATOR, FIXTURE, form, *(name.encode() for name in names)],
        input=struct.pack(f"{len(reals)}d", *reals),
        env={**os.environ, "LC_ALL": "C", **environment},
        stdout=subprocess.PIPE, check=True).stdout.decode()


def int64_only(literal):
    assert -INT64_MAX - 1 <= int(literal) <= INT64_MAX, f"{literal} is beyond int64"
    return int(literal)


def no_constants(word):
    raise AssertionError(f"{word} is not JSON")


def parse(text):
    return json.loads(text, parse_int=int64_only, parse_constant=no_constants)


def by_key(text):
    return {stat.pop("key"): stat for stat in parse(text)["stats"]}


def big(name, value):
    fits = -INT64_MAX - 1 <= value <= INT64_MAX
    return {name: value if fits else float(value), f"{name}_exact": str(value)}


class Kinds(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.text = run()
        cls.stats = by_key(cls.text)

    def expect(self, field, kind, **members):
        self.assertEqual(self.stats[f"k/{field}"],
                         {"kind": kind, "group": "every_kind", "field": field, **members})

    def test_envelope(self):
        self.assertTrue(self.text.startswith('{"format":"statreg","version":1,'))
        self.assertEqual(self.text.index("\n"), len(self.text) - 1)
        envelope = parse(self.text)
        del envelope["stats"]
        self.assertEqual(envelope, {
            "format": "statreg", "version": 1, "reset": True,
            **big("time_ns", 1700000000123456789), **big("interval_ns", 2**64 - 1)})

    def test_counters(self):
        self.expect("plain", "counter", value=100)
        self.expect("at_limit", "counter", value=2**53, help="Still a double", unit="bytes")
        self.expect("past_limit", "counter", **big("value", 2**53 + 1))

    def test_gauges(self):
        self.expect("lowest", "gauge", **big("value", -2**63))
        self.expect("level", "gauge", value=1, range=True, count=3, min=1, max=3)
        self.expect("unset", "gauge", value=0, range=True, count=0, min=None, max=None)
        self.expect("load", "real_gauge", value=0.75, range=True, count=3, min=0.25, max=0.75)

    def test_samples(self):
        self.expect("negative", "avg", count=3, mean=-2.0**63, **big("sum", -3 * 2**63))
        self.expect("spread", "stddev", unit="ns", count=3, sum=60, mean=20, min=10, max=30,
                    stddev=10, squares=1400, offset=10)

    def test_wide_integers_are_exact(self):
        samples = [INT64_MAX - i for i in range(1000)]
        expected = {**big("sum", sum(samples)), **big("squares", sum(x * x for x in samples)),
                    **big("min", samples[-1]), **big("max", INT64_MAX), **big("offset", INT64_MAX)}
        self.assertEqual({name: self.stats["k/wide"][name] for name in expected}, expected)

    def test_undefined_figures_are_null(self):
        empty = {"count": 0, "sum": 0, "mean": None}
        self.expect("empty_avg", "avg", **empty)
        empty.update(min=None, max=None)
        self.expect("empty_stddev", "stddev", **empty, stddev=None, squares=0, offset=0)
        self.expect("empty_histogram", "histogram", **empty, buckets=[],
                    p50=None, p90=None, p99=None, p999=None)
        self.assertIsNone(self.stats["k/single"]["stddev"])

    def test_details(self):
        self.expect("errors", "detailed", **big("value", INT64_MAX - 2), details=[
            {"name": "unused", "value": 0}, {"name": "low", "value": -2},
            {"name": "high", **big("value", INT64_MAX)}])

    def test_bounds_and_sparse_buckets(self):
        self.assertEqual(self.stats["k/fixed"]["bounds"], [99, 199])
        self.assertNotIn("bounds_exact", self.stats["k/fixed"])
        self.assertEqual(self.stats["k/fixed"]["buckets"], [
            {"index": 0, "le": 99, "count": 1}, {"index": 2, **big("le", INT64_MAX), "count": 2}])
        self.assertEqual(self.stats["huge_bounds"]["bounds_exact"], ["5", str(INT64_MAX - 2)])

    def test_automatic_buckets(self):
        stat = self.stats["k/automatic"]
        for name, rank in {"p50": 500, "p90": 900, "p99": 990, "p999": 999}.items():
            self.assertAlmostEqual(stat[name], rank * 1000, delta=rank * 10)
        seen = 0
        for bucket in stat["buckets"]:
            seen += bucket["count"]
            self.assertEqual(seen, min(bucket["le"] // 1000, 1000))
        self.assertEqual(seen, 1000)


class Values(unittest.TestCase):
    def test_names_come_back_as_text(self):
        text = run(names=ODD_NAMES)
        self.assertNotRegex(text[:-1], "[\x00-\x1f\x7f-\x9f<\u2028-\u202e\u2066-\u2069]")
        stats = by_key(text)
        labelled = {stat["help"]: stat for stat in stats.values() if "labels" in stat}
        for name in ODD_NAMES:
            self.assertEqual(stats[name], {"kind": "counter", "value": 1})
            self.assertEqual(labelled[name], {
                "kind": "detailed", "name": "text", "labels": {"a": "1", "z": name}, "help": name,
                "unit": name, "value": 0, "details": [{"name": name, "value": 0}]})

    def test_doubles_keep_every_bit(self):
        seeded = random.Random(1)
        reals = [0.0, -0.0, 0.1, 1 / 3, sys.float_info.max]
        for power in [2.0**n for n in range(-1074, 1024)] + [10.0**n for n in range(-30, 30)]:
            reals += [math.nextafter(power, 0), -power, math.nextafter(power, math.inf)]
        reals += [seeded.uniform(-1, 1) * 2.0**seeded.randint(-20, 70) for _ in range(5000)]
        reals += [seeded.randrange(10**6) / 1000 for _ in range(1000)]
        text = run(reals=reals)
        stats = by_key(text)
        for i, real in enumerate(reals):
            self.assertEqual(float(stats[f"real/{i}"]["value"]).hex(), real.hex())
            if 2**-13 <= abs(real) < 2**52 and not real.is_integer():
                self.assertIn(f'"real/{i}","kind":"real_gauge","value":{real!r}}}', text)

    def test_nan_and_infinities_are_kept(self):
        stats = by_key(run(reals=[math.nan, -math.nan, math.inf, -math.inf]))
        for i, word in enumerate(["NaN", "NaN", "+Inf", "-Inf"]):
            self.assertEqual(stats[f"real/{i}"],
                             {"kind": "real_gauge", "value": None, "value_exact": word})

    def test_locale_changes_no_byte(self):
        inputs = {"names": ODD_NAMES, "reals": [1234567.5, 1.5e-30, 2.5e300]}
        with tempfile.TemporaryDirectory() as locales:
            subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", f"{locales}/de_DE"],
                           check=True)
            # glibc's newlocale leaks its copy of LOCPATH.
            german = {"LOCPATH": locales, "LC_ALL": "de_DE", "LSAN_OPTIONS": "detect_leaks=0"}
            for form in ("json", "table"):
                self.assertEqual(run(form, **inputs, **german), run(form, **inputs))


unittest.main()
