"""Runs a real Prometheus in the scratch folder."""

import json
import re
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from command import PATIENCE, LiveTest, wait_for

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class ScrapingTest(LiveTest):
    def start_prometheus(self, target):
        Path("config").write_text(json.dumps({
            "global": {"scrape_interval": "250ms"},
            "scrape_configs": [{"job_name": "serve", "static_configs": [{"targets": [target]}]}]}))
        with open("log", "w") as log:
            self.start("prometheus", "--config.file=config", "--web.listen-address=127.0.0.1:0",
                       "--storage.tsdb.path=data", stderr=log)
        self.address = wait_for("Prometheus", lambda: re.search(
            r'Listening on" address=(\S+)\s', Path("log").read_text()))[1]

    def query(self, expression):
        try:
            with DIRECT.open(f"http://{self.address}/api/v1/query?" + urllib.parse.urlencode(
                    {"query": expression}), timeout=PATIENCE) as reply:
                return [int(each["value"][1]) for each in json.load(reply)["data"]["result"]]
        except urllib.error.HTTPError as error:
            self.assertEqual(error.code, 503, "it is not just starting")
            return []
