"""URLs as sources, from servers on loopback."""

import gzip
import http.server
import os
import socket
import ssl
import subprocess
import threading
import unittest
from pathlib import Path

from command import STATREG, DirectoryTest, by_key


class Pages(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.pages[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        try:
            self.wfile.write(body)
            while self.path == "/endless":
                self.wfile.write(b"a" * 65536)
        except ConnectionError:
            pass

    def log_message(self, *arguments):
        pass


class Urls(DirectoryTest):
    def setUp(self):
        super().setUp()
        os.environ["no_proxy"] = "*"
        self.text = Path(self.record("own", "counter hits 3", "histogram wait 1 900")).read_text()

    def offer(self, pages, context=None):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Pages)
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.pages = pages
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http{'s' if context else ''}://127.0.0.1:{server.server_port}"

    def test_every_command_reads_serve(self):
        self.worker("counter hits 20")
        url = self.serve().url.geturl() + ".json"
        self.assertEqual(by_key(self.output("show", "-fjson", url))["hits"]["value"], 20)
        self.assertEqual(by_key(self.output("merge", "own", url))["hits"]["value"], 23)
        self.assertEqual(self.output("diff", "-khits", "run", url), "")
        self.assertIn('"key":"hits"', self.output("report", url))
        self.assertEqual(len(self.output("record", "-i0.01", "-n2", url).splitlines()), 2)
        self.assertIn(url[:-5] + ":1:1:", self.refusal("show", url[:-5]))
        self.assertIn("is a URL", self.refusal("where", url))

    def test_compression(self):
        body = gzip.compress(self.text.encode())
        url = self.offer({"/": (200, {"Content-Encoding": "gzip"}, body)})
        self.assertEqual(self.output("merge", url), self.text)

    def test_a_bad_reply_is_explained(self):
        whole = self.text.encode()
        cases = {
            "/gone": ((404, {}, whole), "status 404"),
            "/moved": ((302, {"Location": "/gone"}, b""), "status 302"),
            "/empty": ((200, {}, b""), "no snapshot"),
            "/cut": ((200, {}, whole[:-9]), "cut short"),
            "/dropped": ((200, {"Content-Length": len(whole) + 9}, whole), "9 bytes"),
            "/huge": ((200, {"Content-Length": 2**31}, b""), "size"),
            "/endless": ((200, {}, b'{"a":"'), "limit"),
        }
        url = self.offer({path: reply for path, (reply, _) in cases.items()})
        for path, (_, cause) in cases.items():
            self.assertRegex(self.refusal("show", url + path), f"{url}{path}:.*{cause}")

    def test_a_server_that_refuses_or_says_nothing(self):
        with socket.socket() as server:
            server.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{server.getsockname()[1]}/"
            self.assertIn("connect", self.refusal("show", url))
            server.listen()
            self.assertRegex(self.refusal("show", url), "too slow|timed out")

    def test_record_outlasts_a_failure(self):
        pages = {"/": (200, {}, self.text.encode())}
        recorder = self.start(STATREG, "record", "-i0.01", self.offer(pages),
                              stderr=subprocess.PIPE)
        self.assertEqual(recorder.stdout.readline(), self.text)
        pages["/"] = 500, {}, b""
        self.assertIn("status 500", recorder.stderr.readline())
        pages["/"] = 200, {}, Path(self.record("later", "counter later 1")).read_bytes()
        self.assertTrue(any("later" in line for line in recorder.stdout))

    def test_https_checks_the_certificate(self):
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                       "-keyout key -out certificate -subj /CN=test "
                       "-addext subjectAltName=IP:127.0.0.1".split(),
                       capture_output=True, check=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("certificate", "key")
        url = self.offer({"/": (200, {}, self.text.encode())}, context)
        self.assertIn("certificate", self.refusal("show", url))
        trusting = {**os.environ, "SSL_CERT_FILE": "certificate"}
        self.assertEqual(self.output("merge", url, env=trusting), self.text)


if __name__ == "__main__":
    unittest.main()
