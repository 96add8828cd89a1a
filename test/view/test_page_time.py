"""The page's plots over time, and the ranges that they choose."""

import json
import random
import time
from pathlib import Path

from browser import TIMEOUT_S
from page import PageTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait
from snapshots import START, cache, detailed, gauge, interval, replace, sampled, snapshot

MOST = 2**63 - 1


def moment(second, form="%Y-%m-%dT%H:%M:%SZ"):
    return time.strftime(form, time.gmtime(START + second))


def member(name, code, stat):
    return {f'{name}{{code="{code}"}}': {**stat, "name": name, "labels": {"code": str(code)}}}


def counter(value, **options):
    return {"kind": "counter", "value": value, **options}


class OverTime(PageTest):
    def open_log(self, periods):
        replace("s", "".join(interval(2 * i, 2 * i + 2, stats) for i, stats in enumerate(periods)))
        self.open("s")

    def load(self, address):
        self.driver.get("about:blank")
        self.driver.get(self.page.absolute().as_uri() + address)

    def address(self):
        return self.run_script("return location.hash")

    def captions(self):
        return self.texts("#history figcaption")

    def plot(self, number=0):
        return self.each("#history svg", "node")[number]

    def figures_at_middle(self, number=0):
        return self.tip(self.plot(number)).split("\n")[1:]

    def drag(self, kind, start, end):
        """The ends are fractions of the first plot's time."""
        plot = self.plot()
        actions = ActionBuilder(self.driver, PointerInput(kind, kind), duration=0)
        width = self.run_script("return arguments[0].getBoundingClientRect().width", plot)
        first, last = (round((56 + 322 * part - 195) * width / 390) for part in (start, end))
        actions.pointer_action.move_to(plot, first, 0).pointer_down().move_to(plot, last, 0)
        actions.pointer_action.pointer_up()
        actions.perform()

    def test_rates_and_levels(self):
        self.open_log({"errors": detailed(denied=n, gone=2), "level": gauge(n), "idle": 0,
                       "sent": counter(2048 * n, unit="bytes"),
                       "heat": {"kind": "real_counter", "value": n / 100, "decimals": 2}}
                      for n in [2, 8, 4])
        self.assertEqual(self.captions(), [
            "errors rate · peak 5/s · last 3/s", "heat rate · peak 0.04/s · last 0.02/s",
            "level value · peak 8 · last 4", "sent rate · peak 8 KiB/s · last 4 KiB/s"])
        self.assertEqual(self.figures_at_middle(), ["denied  4/s", "gone  1/s", "total  5/s"])
        self.assertRegex(self.tip(self.plot()), f"^{moment(2, '%Y-%m-%d %H:%M:%S')} to .* UTC\n")
        self.assertRegex(self.texts("#history .day")[0], r"^\d{4}-\d\d-\d\d UTC$")
        self.assertNotIn("joined", self.find("#history").text)

    def test_a_tiny_last_interval_is_no_peak(self):
        replace("s", interval(0, 10, {"n": 100}) + interval(10, 20, {"n": 50})
                + interval(20, 20.0001, {"n": 10}))
        self.open("s")
        self.assertEqual(self.captions(), ["n rate · peak 10/s · last 6/s"])
        self.assertIn("3 intervals were joined into 2 periods", self.find("#history").text)

    def test_percentiles_and_a_heat_map(self):
        usual = sampled(*range(1, 101))
        self.open_log({"h": each} for each in [usual, sampled(*[7] * 197, 90, 90, 5000), usual])
        self.assertEqual(self.captions()[:2], ["h peak p99 99 · peak max 5000", "h heat map"])
        self.assertEqual(self.figures_at_middle(), ["p50  7", "p99  90", "max  5000"])
        self.assertEqual(self.figures_at_middle(1)[1], "197 of 200 samples")

    def test_a_bound_is_not_called_a_maximum(self):
        replace("s", snapshot(0, 1, {"h": sampled(1, 5000)})
                + snapshot(0, 2, {"h": sampled(1, 5000, 3, 1001)}))
        self.open("s")
        self.plot().send_keys(Keys.END)
        self.assertIn("max  at most 1008", self.find("#tip").text)

    def test_a_family_and_a_search_have_totals(self):
        self.open_log({**member("get", 200, counter(20)), **member("get", 500, counter(2 * n)),
                       **member("put", 500, counter(6)), "size": counter(9, unit="bytes")}
                      for n in [1, 4, 1])
        self.assertEqual(self.texts("#history .name"), ["get", 'put{code="500"}', "size"])
        self.assertEqual(self.figures_at_middle(),
                         ['code="200"  10/s', 'code="500"  4/s', "total  14/s"])
        self.search("code=500")
        self.assertEqual(self.captions()[0], "Total of 2 matches rate · peak 7/s · last 4/s")

    def test_a_family_s_percentiles_are_of_all_its_samples(self):
        self.open_log([{**member("h", 200, sampled(*[5] * 999)),
                        **member("h", 500, sampled(80))}] * 3)
        self.assertEqual(self.figures_at_middle(), ["p50  5", "p99  5", "max  80"])
        self.assertEqual(self.figures_at_middle(2),
                         ['code="200"  5', 'code="500"  80', "total  5"])

    def test_what_changed_comes_first(self):
        noise = random.Random(1)
        self.open_log({**{f"k{k:02}": noise.randint(90, 110) for k in range(100)},
                       "spike": 900 if i == 7 else 100, "step": gauge(10 if i < 15 else 30),
                       "wait": sampled(900 if i == 7 else 10)} for i in range(30))
        self.assertEqual(self.texts("#history .name")[:4], ["wait", "wait", "spike", "step"])

    def test_a_range_shows_what_a_log_of_it_alone_would(self):
        noise, lines = random.Random(2), []
        for i in range(5):
            def some(scale=1):
                return " ".join(str(int(noise.lognormvariate(6 + i, 1)) * scale) for _ in range(99))

            lines += [f"histogram auto unit=ns {some()}", f"stddev wide {some(10**12)}",
                      f"histogram own bounds=500,3000 {some()}", f"region work {some()}",
                      f"real_histogram real decimals=2 {some(0.01)}", f"avg big {MOST} {MOST}",
                      f"real_stddev spread {some(0.5)}", f"counter huge {2**60 + i}",
                      "real_counter joules 1e12 1e-6", f"gauge level range {i} {9 * i} 2",
                      f"real_gauge odd {['1', '2', '3', '-inf', '5'][i]}", f"gauge plain {i}",
                      f"detailed errors details=a,b 0:{i} 1:3", f"timer step/part{i} {1000 << i}",
                      "interval"]
        log = [json.loads(line) for line in Path(self.record("s", *lines)).read_text().splitlines()]
        log = [interval(i, i + 1, {**{stat["key"]: stat for stat in each["stats"]},
                                   **cache(i, 7)}) for i, each in enumerate(log[:5])]

        def shown():
            return (self.texts("tr"), self.each("td [title]", "node.title"),
                    self.each(".bar", "node.outerHTML"), self.each(".frame", "node.tip"))

        replace("part", "".join(log[1:4]))
        self.open("part")
        expected = shown()
        replace("s", "".join(log))
        self.open("s")
        self.assertNotEqual(shown(), expected)
        self.load(f"#from={moment(1)}&to={moment(4)}")
        self.maxDiff = None
        for got, wanted in zip(shown(), expected):
            self.assertTrue(wanted)
            self.assertEqual(got, wanted)

    def test_dragging_chooses_a_range_that_the_address_keeps(self):
        self.open_log({"a": 10**i, "b": 1} for i in range(4))
        self.search("a")
        for kind in "mouse", "touch":
            self.drag(kind, 0.6, 0.3)
            self.assertEqual(self.texts("#values td:last-child"), ["110"])
            address = self.address()
            self.assertEqual(address, f"#q=a&from={moment(2)}&to={moment(6)}")
            self.find("#range button").click()
            self.assertEqual((self.texts("#values td:last-child"), self.texts("#range")),
                             (["1111"], []))
        self.driver.back()
        WebDriverWait(self.driver, TIMEOUT_S).until(lambda _: self.texts("#range"))
        self.load(address)
        self.assertEqual(self.texts("#values td:last-child"), ["110"])
        self.assertIn(moment(2, "%Y-%m-%d %H:%M:%S to"), self.find("#range").text)
        self.find("nav a").click()
        self.assertEqual(self.address(), address)
        self.load("#from=never&to=1970-01-01")
        self.assertEqual(self.texts("#values td:last-child"), ["1111", "4"])

    def test_the_keyboard_reads_a_plot_and_chooses_a_range(self):
        self.open_log({"a": 2 * 10**i} for i in range(4))
        self.plot().send_keys(Keys.RIGHT)
        self.assertTrue(self.find("#tip").text.endswith("\n10/s"))
        keys = ActionChains(self.driver).key_down(Keys.SHIFT).send_keys(Keys.RIGHT)
        keys.key_up(Keys.SHIFT).send_keys(Keys.ENTER).perform()
        self.assertEqual(self.texts("#values td:last-child"), ["220"])
        ActionChains(self.driver).send_keys(Keys.ESCAPE).perform()
        self.assertEqual(self.texts("#values td:last-child"), ["2222"])
        self.plot().send_keys(Keys.RIGHT, Keys.TAB)
        self.assertEqual(self.texts("#tip"), [])

    def test_a_tip_stays_after_a_tap_and_never_outlives_its_plot(self):
        self.open_log({"a": 2 * 10**i} for i in range(4))
        self.drag("touch", 0.6, 0.6)
        self.assertTrue(self.find("#tip").text.endswith("\n100/s"))
        self.find("h1").click()
        self.assertEqual(self.texts("#tip"), [])
        self.assertTrue(self.tip(self.plot()))
        self.search("absent")
        self.assertEqual(self.texts("#tip"), [])

    def test_plots_of_extremes_stay_in_their_frames(self):
        self.record("s", "histogram zero 0", f"histogram top {MOST}", f"histogram all 0 {MOST}",
                    "histogram small 1 200", f"histogram own bounds=0,{MOST - 1} 0 {MOST}",
                    f"histogram open bounds=5 {MOST}", "histogram none")
        stats = {stat["key"]: stat for stat in json.loads(Path("s").read_text())["stats"]}
        self.open_log({
            **(stats if i < 2 else {}), "wide": {"kind": "real_gauge", "value": 1.7e308 * (-1)**i},
            "flat": gauge(0), "tiny": {"kind": "real_gauge", "value": 5e-324}, "low": gauge(-3),
            "nan": {"kind": "real_gauge", "value": None, "value_exact": "NaN"}} for i in range(3))
        for address in "", "#from=" + moment(4):
            self.load(address)
            self.run_script("dispatchEvent(new Event('beforeprint'))")
            self.assertEqual(len(self.captions()), 6 * 3 + 4)
            box = "(b => [b.x, b.y, b.width, b.height])(node.getBBox())"
            for x, y, width, height in self.each(".bar, .curve, .heat, line", box):
                self.assertTrue(50 <= x <= x + width <= 390 and 0 <= y <= y + height <= 140)
