"""The report's tables of timers, and its flame graph."""

from command import rows
from page import PageTest
from selenium.webdriver import ActionChains, Keys
from snapshots import interval, replace, timer

TREE = {"timer": timer(100), "timer/a%2Fb": timer(60), "timer/a%2Fb/5%25": timer(20),
        "timer/c": timer(30)}


class Timers(PageTest):
    def open_timers(self, stats, **options):
        replace("s", interval(0, 1, stats))
        self.open("s", **options)

    def test_names_agree_with_the_library(self):
        self.open(self.record("s", "timer f/g/f 1000", "timer f/g 300", "timer f-g/g 20",
                              "timer h/root 4"))
        expected = []
        for row in rows(self.output("show", "-f", "timers-flat", "s"))[1:]:
            name, *cells = row.split()
            expected.append(" ".join([name, cells[6], *cells[:6]]))
        self.assertCountEqual(self.texts("#names tbody tr"), expected)

    def test_what_is_unknown_is_not_zero(self):
        self.open_timers({
            "timer/idle": timer(0, count=0), "timer/open": timer(40, count=0),
            "timer/reset": timer(0, count=0),
            "timer/reset/in": {**timer(60), "count": 2, "min": None, "min_bound": 5, "max": 40}})
        self.assertEqual(self.texts("#timers tr"), [
            "path calls total total % self self % mean min max",
            "root - ≥ 100 ns 100.0% - - - - -",
            "open 0 40 ns 40.0% 40 ns 40.0% - - -",
            "reset - ≥ 60 ns 60.0% - - - - -",
            "reset › in 2 60 ns 60.0% 60 ns 60.0% 30 ns - 40 ns"])
        self.assertIn("≥", self.find("#timers .explanation").text)

    def test_more_than_the_whole_is_explained(self):
        self.open_timers({"timer": timer(100), "timer/work": {**timer(400), "parallel": True}})
        self.assertIn("400.0%", self.texts("#names td"))
        self.assertEqual(["several threads" in text for text in self.texts(".explanation")],
                         [True, True])
        self.assertIn("over threads", self.tip(self.each(".frame", "node")[1]))

    def test_cpu_time(self):
        cpu = {"kind": "avg", "unit": "ns", "count": 1, "sum": 7}
        self.open_timers({**TREE, 'statreg/scope_cpu{path="a%2Fb"}': cpu})
        self.assertEqual(self.texts("#timers :is(th, td):nth-child(7)"),
                         ["CPU", "", "7 ns", "", ""])
        self.assertIn("\nCPU 7 ns\n", self.tip(self.each(".frame", "node")[1]))
        self.assertEqual(self.texts("#samples"), [])

    def test_names_are_the_program_s_and_the_zoom_is_in_the_address(self):
        replace("s", interval(0, 1, TREE) + interval(1, 2, TREE))
        self.open("s")
        self.assertEqual(self.texts("#timers .name"), ["root", "a/b", "a/b › 5%", "c"])
        self.assertNotIn("%2", self.find("main").text)
        self.assertEqual(self.texts("#timers .explanation"), [])
        self.click(".frame", "5%")
        self.driver.refresh()
        self.assertEqual(self.texts(".trail button"), ["root", "a/b", "5%"])
        self.open("s", address="zoom=timer/absent/x")
        self.assertEqual(self.texts(".trail button"), ["root"])

    def test_tips_by_keyboard_mouse_and_touch(self):
        def shown():
            return [text.split()[0] for text in self.texts("#tip")]

        self.open_timers(TREE)
        self.run_script("document.querySelector('.frame').focus()")
        ActionChains(self.driver).send_keys(Keys.TAB).perform()
        self.assertEqual(shown(), ["a/b"])
        ActionChains(self.driver).send_keys(Keys.TAB * 3).perform()
        self.assertEqual(shown(), [])

        frame = self.each(".frame", "node")[3]
        self.hover(frame)
        self.assertEqual(shown(), ["c"])
        self.hover(self.find("#flame h2"))
        self.assertEqual(shown(), [])

        self.tap(frame)
        self.assertEqual((shown(), self.texts(".trail button")), (["c"], ["root"]))
        self.tap(self.find("#flame h2"))
        self.assertEqual(shown(), [])
        self.tap(frame)
        self.tap(frame)
        self.assertEqual((shown(), self.texts(".trail button")), ([], ["root", "c"]))
