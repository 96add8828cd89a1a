"""Files that went through jq, Python or an editor read as the originals do."""
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

CONVERT = sys.argv.pop(1)
HERE = pathlib.Path(__file__).parent
SNAPSHOT = (HERE / "version1.json").read_bytes()
SAMPLES = [path.read_bytes() for path in sorted(HERE.glob("*.json"))]
BOM = b"\xef\xbb\xbf"


def load(text, **environment):
    done = subprocess.run([CONVERT, "/dev/stdin"], input=text, capture_output=True,
                          env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, b""), done.stderr
    return done.stdout


def jq(text, *arguments):
    return subprocess.run(["jq", *arguments], input=text, stdout=subprocess.PIPE, check=True).stdout


def dump(value, **options):
    return json.dumps(value, **options).encode()


class Resaved(unittest.TestCase):
    def check(self, change, samples=SAMPLES):
        for sample in samples:
            changed = change(sample)
            self.assertNotEqual(changed, sample)
            self.assertEqual(load(changed), load(sample))

    def test_jq(self):
        for arguments in (["."], ["-S", "."], ["-Sac", "."], ["--tab", "."]):
            self.check(lambda text: jq(text, *arguments), [SNAPSHOT, SAMPLES[0]])

    def test_python(self):
        for indent in (None, 0, 2):
            self.check(lambda text: dump(json.loads(text), indent=indent, sort_keys=True))

    def test_every_number_a_double(self):
        self.check(lambda text: dump(json.loads(text, parse_int=float)))

    def test_every_whole_number_an_integer(self):
        def whole(word):
            return int(float(word)) if float(word).is_integer() and word != "-0.0" else float(word)
        self.check(lambda text: dump(json.loads(text, parse_float=whole)), [SNAPSHOT])

    def test_stats_and_buckets_reordered(self):
        program = ".stats |= (reverse | map(if .buckets then .buckets |= reverse else . end))"
        self.check(lambda text: jq(text, program), [SNAPSHOT])

    def test_derived_figures_and_nulls_removed(self):
        program = ("del(.stats[] | .mean, .stddev, .p50, .self, .rate, .buckets[]?.le)"
                   " | .stats[] |= with_entries(select(.value != null))")
        self.check(lambda text: jq(text, program), [SNAPSHOT])

    def test_windows(self):
        def save(text):
            lines = dump(json.loads(text), indent=4).splitlines()
            return BOM + b"\r\n" + b"\r\n\r\n".join(lines) + b"\r\n \t\r\n"
        self.check(save)

    def test_unknown_members(self):
        numbers = b"[1e999,-1E+400,1e-999,18446744073709551616,-" + b"9" * 400 + b",Infinity]"
        extra = b'"new":{"stats":' + numbers + b',"text":"\\u0000}{\\"\\\\"},"huge":1e999,'
        self.check(lambda text: text.replace(b'"count":', extra + b'"count":'))
        self.check(lambda text: b'{"children":[],"metadata":{},"total":1,"count":1,' + extra
                   + text[1:], [SNAPSHOT])

    def test_several_in_a_row(self):
        log = SNAPSHOT * 3
        self.assertIn(b'"value":300,"name":"web/hits"', load(log))
        for changed in (jq(log, "."), jq(log, "-cj", "."), (BOM + SNAPSHOT) * 3):
            self.assertEqual(load(changed), load(log))

    def test_a_decimal_comma_in_the_locale(self):
        with tempfile.TemporaryDirectory() as locales:
            subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", f"{locales}/de_DE"],
                           check=True)
            for sample in SAMPLES:
                self.assertEqual(load(sample, LOCPATH=locales, LC_ALL="de_DE"), load(sample))


unittest.main()
