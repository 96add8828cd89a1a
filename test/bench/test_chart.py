"""bench/chart, on what a real run of the benchmark prints."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

CHART = Path(__file__).resolve().parents[2] / "bench/chart"


def styled(svg, *styles):
    return [element for element in svg.iter() if element.get("class") in styles]


class Chart(unittest.TestCase):
    def setUp(self):
        command = [os.environ["STATREG_BENCH"], "--quick", "--json"]
        for kind in ["counter", "avg", "stddev", "histogram"]:
            command += ["--rows", f"{kind}/hot"]
        self.results = json.loads(subprocess.check_output(command))
        self.lines = [line for row in self.results["rows"] for line in row["lines"]
                      if not line["variant"]]
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.output = Path(directory.name, "chart.svg")

    def chart(self, text):
        return subprocess.run([sys.executable, CHART, "-o", self.output], input=text, text=True,
                              capture_output=True)

    def draw(self):
        self.assertEqual(self.chart(json.dumps(self.results)).stderr, "")
        return ElementTree.parse(self.output).getroot()

    def test_each_contender_has_a_bar_and_a_mark_unless_exact(self):
        self.lines[1].update(contender="<b> & c", live_reset="wrong")
        svg = self.draw()
        self.assertEqual(len(styled(svg, "ours")), 8)
        self.assertEqual(len(styled(svg, "ours", "theirs")), len(self.lines))
        marks = ["".join(mark.text for mark in time) for time in styled(svg, "time")]
        self.assertEqual([not mark for mark in marks],
                         [line["live_reset"] == "exact" for line in self.lines])
        self.assertEqual(marks[1], "×")
        self.assertIn("<b> & c", svg.itertext())

    def test_the_scale_is_logarithmic(self):
        for line, ns in zip(self.lines, [1.234, 12.34, 123.4]):
            line["median"] = ns
        svg = self.draw()
        self.assertEqual([time.text.strip() for time in styled(svg, "time")[:3]],
                         ["1.23", "12.3", "123"])
        a, b, c = (float(bar.get("width")) for bar in styled(svg, "ours", "theirs")[:3])
        self.assertTrue(0 < a < b)
        self.assertAlmostEqual(b - a, c - b, delta=0.25)

    def test_bad_input_leaves_the_old_chart(self):
        self.output.write_text("old")
        del self.results["rows"][3]
        for text, cause in [(json.dumps(self.results), "lacks avg/hot on 2 threads"),
                            ("a table", "not what statreg-bench --json prints"),
                            ("[]", "not what statreg-bench --json prints")]:
            result = self.chart(text)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)
            self.assertEqual(self.output.read_text(), "old")


if __name__ == "__main__":
    unittest.main()
