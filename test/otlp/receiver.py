"""A receiver on loopback, which decodes with OpenTelemetry's own schema."""

import gzip
import http.server
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

TOP = Path(__file__).resolve().parents[2]
PATIENCE = 60


def compile_schema():
    """Debian 12 has no package of it."""
    root = TOP / "build-opentelemetry"
    subprocess.run([TOP / "tools/unpack-debs", root, "trixie", "opentelemetry-proto"], check=True)
    [folder] = [path.parent for path in root.rglob("opentelemetry") if (path / "proto").is_dir()]
    files = [path for path in folder.glob("opentelemetry/**/*.proto")
             if path.stem in ("common", "resource", "metrics", "metrics_service")]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(["protoc", f"-I{folder}", f"--python_out={out}", *files], check=True)
        sys.path.insert(0, out)
        from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2
    return metrics_service_pb2


schema = compile_schema()


def attributes(message):
    pairs = {each.key: each.value.string_value for each in message.attributes}
    assert len(pairs) == len(message.attributes)
    return pairs


class Request:
    def __init__(self, path, headers, body):
        self.path, self.headers, self.body, self.time = path, headers, body, time.time()

    def decode(self):
        assert self.headers["Content-Type"] == "application/x-protobuf"
        zipped = self.headers["Content-Encoding"] == "gzip"
        message = schema.ExportMetricsServiceRequest.FromString(
            gzip.decompress(self.body) if zipped else self.body)
        size = message.ByteSize()
        message.DiscardUnknownFields()
        assert message.ByteSize() == size, "a field is not in the schema"
        [resource] = message.resource_metrics
        [scope] = resource.scope_metrics
        self.resource, self.scope, self.metrics = attributes(resource.resource), scope.scope, {}
        for metric in scope.metrics:
            assert metric.name not in self.metrics
            kind = metric.WhichOneof("data")
            data = getattr(metric, kind)
            self.metrics[metric.name] = SimpleNamespace(
                kind=kind, unit=metric.unit, help=metric.description, data=data,
                points=data.data_points)
        return self

    def point(self, name):
        [point] = self.metrics[name].points
        return point

    def value(self, name):
        return self.point(name).as_int


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, body)
        reply = self.server.replies.pop(0) if self.server.replies else self.server.usual
        self.server.requests.put(request)
        if reply == "hang":
            self.rfile.read()
        if reply in ("hang", "close"):
            self.close_connection = True
            return
        status, headers, body = reply
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Receiver(http.server.ThreadingHTTPServer):
    """A reply is (status, headers, body), "hang" or "close". `usual` follows the list."""
    ACCEPT = 200, {}, b""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.tls, self.thread = tls, None
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_address[1]}"
        self.replies, self.usual, self.requests = [], self.ACCEPT, queue.Queue()

    def listen(self):
        """Until this, its port refuses connections."""
        self.server_activate()
        if self.tls:
            self.socket = self.tls.wrap_socket(self.socket, server_side=True)
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])
        self.thread.start()
        return self

    def handle_error(self, *arguments):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*arguments)

    def close(self):
        if self.thread:
            self.shutdown()
        self.server_close()

    def take(self):
        return self.requests.get(timeout=PATIENCE).decode()

    def take_all(self):
        return [self.take() for _ in range(self.requests.qsize())]

    def environment(self, **variables):
        """OTLP_ stands for OTEL_EXPORTER_OTLP_."""
        given = {"OTLP_ENDPOINT": self.url, **variables}
        return {**{name: value for name, value in os.environ.items()
                   if not name.startswith("OTEL_") and not name.lower().endswith("_proxy")},
                **{"OTEL_EXPORTER_" * name.startswith("OTLP_") + name: value
                   for name, value in given.items()}}
