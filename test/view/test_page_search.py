"""The search box of the report, and the totals of what it finds."""

from page import PageTest
from snapshots import interval, replace, timer


class Search(PageTest):
    def test_what_is_found(self):
        keys = ['http/replies{code="500",path="/a b"}', 'http/replies{code="5000"}',
                'http/replies{code="503"}', 'http/replies{zipcode="500"}', "db/replies/lost",
                "caf\u00e9", "the\u0301", "a[0]", "a" * 200]
        replace("s", interval(0, 1, dict.fromkeys(keys, 1)))
        self.open("s")
        for text, found in {
            "code=500": [0], 'CODE="500"': [0], "code=50?": [0, 2], "code= !path=": [1, 2],
            'path="/a b"': [0], "*/replies": [0, 1, 2, 3], "db/*": [4], "[b-d]*": [4, 5],
            "[z-a]": [], "cafe\u0301": [5], "TH\u00c9": [6], "caf?": [5], "a[0]": [7],
            "*a" * 30 + "*b": [], "(": [],
        }.items():
            self.paste_search(text)
            self.assertCountEqual(self.texts("#values tbody .name"), [keys[i] for i in found], text)

    def test_totals_are_exact_and_of_one_kind_and_unit(self):
        most = 2**63 - 1
        self.open(self.record(
            "s", f"counter x/a {most}", f"counter x/b {most}", "counter other 1", "gauge x/c 5",
            "counter x/d unit=bytes 1024", "counter x/e unit=bytes 1024", "counter x/f unit=ms 9",
            "real_counter x/g 9e12 0.1", "real_counter x/h 0.2 1e-6",
            "real_gauge x/i 0.1", "real_gauge x/j -0.3",
            "stddev x/k unit=ms 1 2 3", "stddev x/l unit=ms 10", "stddev x/m unit=ms"))
        self.assertEqual(self.texts("tfoot tr"), [])
        self.paste_search("x/")
        self.assertEqual(self.texts("tfoot tr"), [
            f"Total of 2 counter {2 * most}", "Total of 2 counter (2 KiB) 2048",
            "Total of 2 real_counter 9000000000000.300001", "Total of 2 real_gauge -0.2",
            "Total of 3 stddev 4 16 ms 4 ms 1 ms 10 ms"])

    def test_nested_timers_count_once(self):
        replace("s", interval(0, 1, {
            "timer": timer(100), "timer/a": timer(50), "timer/a/a": timer(20),
            "timer/b": timer(40), "timer/b/a": timer(10)}))
        self.open("s", address="q=*/a")
        self.assertEqual(self.texts("#timers tfoot tr"), ["Total of 3 3 60 ns 60.0% 60 ns 60.0%"])
