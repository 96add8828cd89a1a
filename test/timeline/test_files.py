"""Reads graphs with Python and traces with a viewer. Arguments: the fixture and the example."""

import json
import pathlib
import subprocess
import sys
import tempfile
import unittest

import perfetto

FIXTURE, LAYERS = (pathlib.Path(sys.argv.pop(1)).resolve() for _ in range(2))
ODD_NAMES = ['q"uote\\', "new\nline\x1b[31m", "</script>", "naïve 日本 😀", "id", "\x02" * 2000]


class Graph:
    """Looks up every id that a record holds, so a dangling one raises KeyError."""

    def __init__(self, path):
        self.json = json.loads(path.read_bytes())
        self.text = {label["id"]: label["text"] for label in self.json["labels"]}
        for event_class in self.json["event_classes"]:
            self.text[event_class["id"]] = self.text[event_class["name"]]
        self.entities = {entity["id"]: {} for entity in self.json["entities"]}
        self.links = []
        events = {event["id"]: event for event in self.json["events"]}
        for link in self.json["links"]:
            head, attribute = self.entities[link["head"]], link["attribute"]
            attribute = attribute and self.text[attribute]
            if link["type"] == "label":
                head[attribute] = self.text[link["tail"]]
            elif link["type"] == "execution":
                head[attribute] = events[link["tail"]]["time_ns"]
            else:
                tail = self.entities[link["tail"]]
                self.links.append((link["type"], attribute, head.get("name"), tail.get("name")))
                if attribute == "execution_of":
                    tail["of"] = link["head"]

    def executions(self):
        return {(each["of"], each["start_of_life"], each["end_of_life"] - each["start_of_life"])
                for each in self.entities.values() if "of" in each}


class Files(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.viewer = cls.enterClassContext(perfetto.viewer())

    def setUp(self):
        self.directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *command):
        return subprocess.check_output(command, cwd=self.directory, text=True)

    def read_trace(self, name):
        text = (self.directory / name).read_text("utf-8")
        model = self.viewer.read(text)
        self.assertEqual(model["warnings"], [])
        other = json.loads(text)["otherData"]
        origin = int(other["origin_ns"])
        executions = {(s["args"]["id"], origin + s["start"], s["duration"]) for s in model["async"]}
        return {**model, **other, "executions": executions}

    def test_every_file_resolves_its_ids_after_overwrite_and_rotation(self):
        self.run_program(FIXTURE, *(name.encode() for name in ODD_NAMES))
        graph = Graph(self.directory / "graph.json")
        self.assertIn(("data", None, "net", ODD_NAMES[0]), graph.links)
        self.assertEqual(len(graph.executions()), 900 * (1 + len(ODD_NAMES)))
        ids = {each["name"]: key for key, each in graph.entities.items() if "name" in each}
        expected = {"net": {"id": ids["net"], "name": "net", "labels": {"type": "network"}}}
        for name in ODD_NAMES:
            expected[name] = {"id": ids[name], "name": name, "parent": expected["net"],
                              "labels": {"type": "workload", name: name}}

        for file in "log.0.json", "log.1.json", "log.2.json", "last.json":
            with self.subTest(file):
                trace = self.read_trace(file)
                self.assertGreater(trace["lost_events"], 0)
                self.assertLess(trace["executions"], graph.executions())
                first_round_ends = min(start for _, start, _ in graph.executions()) + 600 * 1001
                self.assertGreater(int(trace["origin_ns"]), first_round_ends)
                self.assertEqual({span["name"] for span in trace["async"]}, set(expected))
                self.assertEqual({instant["name"] for instant in trace["slices"]}, {"served"})
                for span in trace["async"]:
                    self.assertEqual(span["args"], expected[span["name"]])

    def test_the_example(self):
        output = self.run_program(LAYERS, "--trace", "trace.json", "--graph", "graph.json")
        self.assertEqual(output, self.run_program(LAYERS))
        self.assertEqual(len(output.splitlines()), 8)
        for line in output.splitlines():
            _, radius, pixels, *_ = line.replace(":", "").split()
            edge_width = int(pixels) / (6.283 * int(radius))
            self.assertTrue(4 < edge_width < 7, line)

        graph = Graph(self.directory / "graph.json")
        self.assertEqual(graph.json["dropped_records"], 0)
        self.assertEqual(
            [link[2:] for link in graph.links if link[:2] == ("retention", "connection")],
            [("blur", "gradient"), ("gradient", "pool"), ("pool", "threshold")])
        trace = self.read_trace("trace.json")
        self.assertEqual(len(trace["async"]), 8 * 5)
        self.assertEqual(trace["executions"], graph.executions())
        sobel = next(span["args"] for span in trace["async"] if span["name"] == "sobel 3×3")
        self.assertEqual(sobel["labels"], {"type": "workload", "backendId": "cpu"})
        self.assertEqual(sobel["parent"]["name"], "gradient")
        self.assertEqual(sobel["parent"]["parent"]["name"], "edges")

    def test_the_example_explains_a_failure(self):
        for arguments, words in (["--graph", "no/file"], "no/file"), (["extra"], "usage"):
            result = subprocess.run(
                [LAYERS, *arguments], cwd=self.directory, capture_output=True, text=True)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(words, result.stderr)


if __name__ == "__main__":
    unittest.main()
