"""docs/examples/heat.c under mpirun. The arguments are the launcher and the program."""

import csv
import re
import subprocess
import sys
import unittest

LAUNCH, HEAT = sys.argv.pop(1), sys.argv.pop(1)


def heat(ranks, *arguments):
    return subprocess.run([LAUNCH, str(ranks), HEAT, *arguments], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, check=True, text=True).stdout


class Heat(unittest.TestCase):
    def test_the_split_changes_the_report_but_not_the_answer(self):
        alone, split = heat(1), heat(8)
        self.assertTrue(alone.startswith("1 rank\n"))
        self.assertTrue(split.startswith("8 ranks\n"))
        self.assertIn("Rank 4 is the slowest", split)
        temperatures = [float(re.search("temperature: (.*)", text)[1]) for text in (alone, split)]
        self.assertGreater(temperatures[0], 1)
        self.assertEqual(*temperatures)

    def test_csv_points_at_the_rank_with_most_rows(self):
        rows = {row["key"]: row for row in csv.DictReader(heat(3, "--csv").splitlines())}
        expected = {"total_ranks": 3, "min_samples": 98, "max_warmups": 2, "slowest_rank": 1,
                    "min_work": 100 * 128 * 510, "max_work": 100 * 768 * 510}
        self.assertEqual({name: int(rows["stencil"][name]) for name in expected}, expected)
        self.assertEqual(rows["timer/step/exchange"]["min_samples"], "100")


if __name__ == "__main__":
    unittest.main()
