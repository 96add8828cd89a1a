"""Uses the page of statreg report as a reader would."""

import random

from command import rows
from page import PageTest
from selenium.webdriver import ActionChains, Keys
from snapshots import cache, detailed, interval, replace

TIMERS = ["timer load/parse 1000", "timer step/solve 6000", "timer step/parse 2000",
          "timer step 1000"]


class Page(PageTest):
    def test_figures_are_those_of_the_table(self):
        lines = [f"stddev {unit}-{value} unit={unit} {value} {value * 3} 0"
                 for unit in ["ns", "us", "ms", "seconds", "bytes"]
                 for value in [1, 333, 999, 1023, 999500, 3565159, 10**13]]
        self.open(self.record("s", *lines))
        self.assertEqual(self.texts("#samples th"),
                         "key kind count sum mean stddev min max".split())
        expected = []
        for row in rows(self.output("show", "s"))[1:]:
            key, total, symbol, count, *rest = row.split()
            expected.append(" ".join([key, "stddev", count, total, symbol, *rest]))
        self.assertEqual(self.texts("#samples tbody tr"), expected)

    def test_a_ratio_is_of_the_totals_and_of_each_period(self):
        replace("s", interval(0, 1, cache(1, 0)) + interval(1, 2, cache(9, 90))
                + interval(2, 3, cache(0, 0)))
        self.open("s")
        self.assertEqual(self.texts("#ratios tr"),
                         ["ratio value numerator denominator", "rate 0.1 10 100"])
        self.assertIn("rate value · peak 1 · last 0.09091", self.texts("#history figcaption"))
        self.open("-k", "hits", "s")
        self.assertEqual(self.texts("#ratios tbody tr"), ["rate - 10 -"])

    def test_big_integers_keep_their_digits_and_their_order(self):
        most = 2**63 - 1
        self.open(self.record(
            "s", f"counter a {most - 1}", f"counter b unit=bytes {most}", f"gauge c {-most}",
            "real_gauge d nan", "real_gauge e -inf", f"avg sum {most} {most} {most}"))
        self.assertIn(f" {3 * most} ", self.texts("#samples tbody tr")[0])
        self.click("#values th", "value")
        self.assertEqual(self.texts("#values td:last-child"),
                         [f"(8 EiB) {most}", str(most - 1), str(-most), "-Infinity", "NaN"])
        self.click("#values th", "value")
        self.assertEqual(self.texts("#values .name"), list("ecabd"))

    def test_an_unknown_extreme_is_no_number(self):
        self.open(self.forget_max(self.record("s", "histogram h 10 20 7000")))
        self.assertEqual(self.texts("#samples th")[-1], "max")
        self.assertEqual(self.texts("#samples td:last-child"), ["-"])
        self.assertEqual(len(self.each("#histograms .bar", "1")), 3)

    def test_times_sort_across_units(self):
        self.open(self.record("s", "avg a unit=ns 5000", "avg b unit=ms 1", "avg c unit=us 70"))
        self.click("#samples th", "mean")
        self.assertEqual(self.texts("#samples .name"), list("bca"))

    def test_searching(self):
        self.open(self.record("s", "counter io/Read 1", "counter net/read 2", "histogram io/wait 3",
                              "detailed errors details=denied,gone 1:5", *TIMERS))
        ActionChains(self.driver).send_keys("/", "read IO").perform()
        self.assertEqual(self.texts("section .name"), ["io/Read"])
        self.search("gone")
        self.assertEqual(self.texts("tbody tr"), ["errors/gone detail 5"])
        self.paste_search("wait")
        self.assertEqual(self.texts("nav a"), ["Samples", "Histograms"])
        self.paste_search("parse")
        self.assertEqual(self.texts(".frame.found"), ["parse", "parse"])
        self.assertIn("30.0%", self.find("#flame .note").text)
        self.paste_search("absent")
        self.assertEqual(self.find("main").text, "Nothing matches the search.")

    def test_zooming(self):
        def shares():
            return self.each(".frame", "[node.innerText, Math.round("
                             "100 * node.offsetWidth / node.parentNode.offsetWidth)]")

        self.open(self.record("s", *TIMERS))
        whole = [["root", 100], ["load", 10], ["parse", 10], ["step", 90], ["parse", 20],
                 ["solve", 60]]
        self.assertEqual(shares(), whole)
        self.assertEqual(self.tip(self.each(".frame", "node")[3]),
                         "step\ntotal 9 us, 90.0% of the root\nself 1 us\n3 calls")
        self.click(".frame", "step")
        self.assertEqual(shares(), [["step", 100], ["parse", 22], ["solve", 67]])
        self.click(".frame", "solve")
        self.click(".trail button", "step")
        self.assertEqual(shares()[0], ["step", 100])
        ActionChains(self.driver).send_keys(Keys.ESCAPE).perform()
        self.assertEqual(shares(), whole)

    def test_thin_and_deep_frames_can_be_reached(self):
        self.open(self.record("s", *(f"timer t{i} {1000 + i}" for i in range(2000)),
                              "timer " + "/".join(f"d{i}" for i in range(60)) + " 1000000"))
        self.click(".frame", "2000 more")
        self.assertEqual(self.texts(".trail button"), ["root", "t1999"])
        self.click(".trail button", "root")
        self.click(".frame", "1 more")
        self.assertEqual(self.texts(".frame")[-1], "d59")

    def test_a_histogram_s_bars(self):
        self.open(self.record("s", "histogram own unit=ms bounds=10,20,30 1 2 3 25 99"))
        self.assertEqual([self.tip(bar) for bar in self.each(".bar", "node")], [
            "1 ms to 10 ms\n3 samples, 60.0%", "21 ms to 30 ms\n1 sample, 20.0%",
            "31 ms to 99 ms\n1 sample, 20.0%"])

    def test_a_short_logarithmic_axis_has_a_scale(self):
        self.open(self.record("s", "histogram h unit=ns 1700000 83000000"))
        self.assertEqual([text for text in self.texts("#histograms svg text") if "ms" in text],
                         ["2 ms", "5 ms", "10 ms", "20 ms", "50 ms"])

    def test_real_figures_keep_their_decimals(self):
        self.open(self.record("s", "real_counter joules 9e12 1e-6",
                              "real_histogram own decimals=2 real_bounds=.1,.5 .05 .1 .3 .99"))
        self.assertEqual(self.texts("#values td:last-child"), ["9000000000000.000001"])
        self.assertEqual([self.tip(bar) for bar in self.each(".bar", "node")], [
            "0.05 to 0.1\n2 samples, 50.0%", "0.11 to 0.5\n1 sample, 25.0%",
            "0.51 to 0.99\n1 sample, 25.0%"])

    def test_bars_hold_the_samples_that_they_claim(self):
        samples = [int(random.Random(i).lognormvariate(6, 2)) for i in range(40)]
        self.open(self.record("s", "histogram h " + " ".join(map(str, samples))))
        counts = []
        for bar in self.each(".bar", "node"):
            ends, count = self.tip(bar).split("\n")
            low, high = int(ends.split()[0]), int(ends.split()[-1])
            counts.append(int(count.split()[0]))
            self.assertEqual(counts[-1], sum(low <= sample <= high for sample in samples), ends)
        self.assertEqual(sum(counts), len(samples))

    def test_names_stay_text(self):
        markup = ("</script><script>alert(1)</script><img src=x onerror=alert(1)><!--<script>"
                  "&amp;@VIEWS@@SCRIPT@\x1b[31m\u202e\n日本😀")
        one = {"count": 1, "sum": 5, "min": 5, "max": 5}
        for name in markup, "__proto__":
            stats = {
                name: {"kind": "counter", "value": 1, "help": name, "unit": name},
                "d": detailed(**{name: 1}),
                "h" + name: {"kind": "histogram", **one, "buckets": [{"index": 5, "count": 1}]},
                "timer/" + name.replace("/", "%2F"): {"kind": "timer", **one, "parallel": False}}
            replace("s", interval(0, 1, stats) + interval(1, 2, stats))
            replace("old", interval(0, 1, {}))
            self.open("s", "--title", name, "--baseline", "old")
            shown = name.replace("\x1b[31m\u202e\n", r"\u001b[31m\u202e\n")
            for place in ("h1", "#values .name", "#values .note", "#history .name", "#flame .frame",
                          "#differences .name", "#timer-differences .name"):
                self.assertIn(shown, self.texts(place))
            self.assertIn("h" + shown, self.texts("#histograms .name"))
            self.assertEqual(
                self.run_script("return [document.scripts.length, document.images.length]"), [3, 0])

    def test_many_stats(self):
        stats = {f"k{i:05}": i + 1 for i in range(10000)}
        replace("s", interval(0, 1, stats) + interval(1, 2, {}))
        self.open("s")
        self.assertLess(self.run_script("return document.querySelectorAll('*').length"), 1000)
        self.click("#values th", "value")
        self.click("#values .pager button", "›")
        self.assertEqual(self.texts("#values .pager span"), ["51–100 of 10000"])
        self.assertEqual(self.texts("#values .name")[0], "k09949")
        self.paste_search("k04321")
        self.assertEqual(self.texts("section .name"), ["k04321", "k04321"])

    def test_no_stats_in_light_and_dark(self):
        self.open(self.record("s"))
        self.assertEqual(self.find("main").text, "There are no stats.")
        for is_dark in True, False:
            self.driver.set_dark(is_dark)
            text, page = (self.each("body", f"parseInt(getComputedStyle(node).{name}.slice(4))")[0]
                          for name in ("color", "backgroundColor"))
            self.assertGreater(text - page if is_dark else page - text, 150)
