"""The report on a phone and on paper."""

import time

from page import PageTest
from snapshots import START, interval, replace


class Layout(PageTest):
    def test_a_phone(self):
        self.driver.set_size(360, 640)
        self.addCleanup(self.driver.set_size)
        self.open(self.record("s", "counter c 1", "region r 5", "timer t 9", *(
            f"histogram a/long/key/number/{i} unit=us 1000 123456" for i in range(3))))
        self.assertEqual(self.run_script("return innerWidth"), 360)
        self.assertLessEqual(self.find("html").get_property("scrollWidth"), 360)
        self.click("nav a", "Samples")
        bar, heading = self.each("#bar, #samples h2", "node.getBoundingClientRect().toJSON()")
        self.assertTrue(bar["bottom"] <= heading["top"] < 100, (bar, heading))

        def edges():
            return self.each("#samples tbody tr:first-child td",
                             "Math.round(node.getBoundingClientRect().x)")

        before = edges()
        self.run_script("document.querySelector('#samples .scroller').scrollLeft = 200")
        self.assertEqual(edges(), before[:1] + [x - 200 for x in before[1:]])

    def test_the_notice_of_a_range_leaves_the_last_row_clear(self):
        self.driver.set_size(360, 640)
        self.addCleanup(self.driver.set_size)
        replace("s", "".join(interval(i, i + 1, {f"k{k}": 1 for k in range(9)}) for i in range(3)))
        self.open("s", address=time.strftime("from=%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + 1)))
        self.run_script("scrollTo(0, document.body.scrollHeight)")
        notice, table = self.each("#range, #values", "node.getBoundingClientRect().toJSON()")
        self.assertLessEqual(table["bottom"], notice["top"])

    def test_every_row_is_printed(self):
        replace("s", interval(0, 1, {f"k{i:03}": i for i in range(120)}))
        self.open("s")
        self.click("#values .pager button", "›")
        self.run_script("""addEventListener("beforeprint", () => {
            window.printed = document.querySelectorAll("#values tbody tr").length; })""")
        self.driver.print_page()
        self.assertEqual(self.run_script("return window.printed"), 120)
        self.assertEqual(self.texts("#values .pager span"), ["51–100 of 120"])
