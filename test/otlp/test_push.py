"""The exporter, its example and `statreg serve --otlp`, against a receiver of the test's own."""

import email.utils
import errno
import itertools
import math
import os
import ssl
import subprocess
import tempfile
import time
import unittest
import urllib.request
from subprocess import PIPE

from receiver import PATIENCE, Receiver, attributes, schema

PROGRAM, EXAMPLE, STATREG, WORKER = (
    os.environ[name] for name in ("PROGRAM", "EXAMPLE", "STATREG", "WORKER"))
DELTA = {"OTLP_METRICS_TEMPORALITY_PREFERENCE": "Delta"}


def quantile(point, q):
    """The middle of the bucket that has it."""
    so_far = itertools.accumulate(point.positive.bucket_counts, initial=point.zero_count)
    index = next(i for i, count in enumerate(so_far) if count >= math.ceil(q * point.count))
    return 2 ** ((point.positive.offset + index - 0.5) / 2 ** point.scale)


def numbers(metric):
    return [(attributes(point), getattr(point, point.WhichOneof("value")))
            for point in metric.points]


class PushTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        self.use(Receiver().listen())

    def use(self, receiver):
        self.receiver = receiver
        self.addCleanup(receiver.close)

    def spawn(self, *command, **variables):
        self.process = self.enterContext(subprocess.Popen(
            command, env=self.receiver.environment(**variables), text=True, stdin=PIPE,
            stdout=PIPE, stderr=PIPE))
        self.addCleanup(self.process.kill)

    def answer(self):
        code, self.reason = self.process.stdout.readline().rstrip("\n").split(" ", 1)
        return -int(code)

    def start(self, *arguments, error=0, **variables):
        self.spawn(PROGRAM, *arguments, **variables)
        self.assertEqual(self.answer(), error, self.reason)

    def tell(self, *commands, error=0):
        for command in commands:
            print(command, file=self.process.stdin, flush=True)
            self.assertEqual(self.answer(), error if command == "flush" else 0, self.reason)

    def push(self, *commands):
        self.tell(*commands, "flush")
        [request] = self.receiver.take_all()
        return request

    def stop(self, error=0):
        """Returns the warnings."""
        self.process.stdin.close()
        self.assertEqual(self.answer(), error, self.reason)
        warnings = self.process.stderr.read().splitlines()
        self.assertEqual(self.process.wait(PATIENCE), 0, warnings)
        return warnings


class Figures(PushTest):
    def test_every_kind(self):
        self.start()
        request = self.push("kinds")
        metrics = request.metrics
        for name, (kind, unit, expected) in {
            "shop/orders": ("sum", "", [({"group": "north"}, 2**63 - 1), ({"group": "south"}, 2)]),
            "debt": ("sum", "{gold_coins}", [({"to": '"é\n'}, -5)]),
            "depth": ("gauge", "By", [({}, 1)]),
            "depth/max": ("gauge", "By", [({}, 3)]),
            "depth/count": ("sum", "", [({}, 3)]),
            "heat": ("gauge", "Cel", [({}, 36.6)]),
            "energy": ("sum", "J", [({}, 1.25)]),
            "spread/stddev": ("gauge", "ms", [({}, 2.0)]),
            "errors": ("sum", "", [({"detail": "mine", "statreg.detail": "disk"}, 1),
                                   ({"detail": "mine", "statreg.detail": "net"}, 2),
                                   ({"detail": "mine"}, 3)]),
            "solve/warmups": ("sum", "", [({}, 1)]),
            "solve/work": ("sum", "", [({}, 15)]),
        }.items():
            metric = metrics[name]
            self.assertEqual((metric.kind, metric.unit, numbers(metric)), (kind, unit, expected))
        self.assertIn(({"path": "/step"}, 3), numbers(metrics["statreg/timer/count"]))
        self.assertEqual(metrics["statreg/timer/sum"].unit, "ns")
        self.assertEqual(metrics["shop/orders"].help, "Orders taken")
        self.assertTrue(metrics["shop/orders"].data.is_monotonic)
        self.assertFalse(metrics["debt"].data.is_monotonic)

        for name, expected in {"wait": ("s", 6, None, [], [3]), "spread": ("ms", 12, 6, [], [3]),
                               "solve": ("ns", 500, 300, [], [2]),
                               "price": ("", 2.5, 2.5, [0.1, 2.5], [0, 1, 0]),
                               "sizes": ("", 360, 270, [10, 100], [1, 1, 1])}.items():
            point = request.point(name)
            self.assertEqual(metrics[name].kind, "histogram")
            self.assertEqual(point.count, sum(point.bucket_counts))
            self.assertEqual((metrics[name].unit, point.sum,
                              point.max if point.HasField("max") else None,
                              list(point.explicit_bounds), list(point.bucket_counts)), expected)

        point = request.point("latency")
        self.assertEqual((point.count, point.zero_count, sum(point.positive.bucket_counts),
                          point.sum, point.HasField("min"), point.min, point.max),
                         (1001, 1, 1000, 333833500, True, 0, 10**6))
        self.assertEqual((point.positive.offset, point.positive.bucket_counts[0]), (-1, 1))
        self.assertEqual([(each.as_double, each.trace_id, each.span_id,
                           [pair.value.string_value for pair in each.filtered_attributes])
                          for each in point.exemplars],
                         [(0, b"", b"", ["order-7"]),
                          (1, bytes([*range(15), 255]), bytes(range(8)), [])])
        for q in (0.01, 0.5, 0.99):
            self.assertAlmostEqual(quantile(point, q) / (1000 * q) ** 2, 1, delta=0.02)
        self.assertAlmostEqual(quantile(request.point("loss"), 1), 0.3, delta=0.005)
        self.assertFalse(request.point("idle").count or request.point("idle").HasField("min"))
        self.assertEqual(self.stop(), [])

    def test_a_total_keeps_its_start_until_a_restart(self):
        began = time.time_ns()
        self.start()
        first, second = self.push("add jobs 2"), self.push("add jobs 3", "add late 1")
        third = self.push("restart", "add jobs 1")
        a, b, c = (each.point("jobs") for each in (first, second, third))
        self.assertEqual([a.as_int, b.as_int, c.as_int], [2, 5, 1])
        self.assertEqual(first.metrics["jobs"].data.aggregation_temporality, 2)
        self.assertTrue(began - 10**9 < a.start_time_unix_nano == b.start_time_unix_nano <
                        a.time_unix_nano < b.time_unix_nano <= c.start_time_unix_nano <
                        c.time_unix_nano < time.time_ns())
        self.assertEqual(second.point("late").start_time_unix_nano, a.time_unix_nano)

    def test_deltas_follow_each_other(self):
        self.start(**DELTA)
        first, second = self.push("add jobs 2"), self.push("add jobs 3", "fork")
        self.assertEqual([first.value("jobs"), second.value("jobs")], [2, 3])
        self.assertEqual(first.metrics["jobs"].data.aggregation_temporality, 1)
        self.assertEqual(second.point("jobs").start_time_unix_nano,
                         first.point("jobs").time_unix_nano)

    def test_a_large_push_is_split_and_only_its_rest_is_sent_again(self):
        self.start(**DELTA)
        self.receiver.replies = [Receiver.ACCEPT, (503, {}, b"")]
        self.tell("many keys 15000", "flush")
        first, refused, second = self.receiver.take_all()
        self.assertEqual(refused.body, second.body)
        self.assertEqual(sorted(each.value(name) for each in (first, second)
                                for name in each.metrics if name.startswith("many/")),
                         list(range(15000)))

    def test_the_example(self):
        self.spawn(EXAMPLE, OTEL_SERVICE_NAME="mailer")
        self.assertEqual(self.process.wait(PATIENCE), 0)
        [request] = self.receiver.take_all()
        self.assertEqual((request.value("mail/sent"), request.point("mail/size").sum,
                          request.resource["service.version"]), (1000, 50050000, "2.4"))


class Settings(PushTest):
    def test_urls_and_times_without_connecting(self):
        for variables, expected in [
            ({"OTLP_ENDPOINT": ""}, "http://localhost:4318/v1/metrics 60000 10000"),
            ({"OTLP_ENDPOINT": "https://h/x/", "OTLP_TIMEOUT": "5", "OTLP_METRICS_TIMEOUT": "7",
              "OTEL_METRIC_EXPORT_INTERVAL": "9"}, "https://h/x/v1/metrics 9 7"),
            ({"OTLP_METRICS_ENDPOINT": "http://h:1", "OTLP_TIMEOUT": "0"},
             "http://h:1 60000 2147483647"),
            ({"OTLP_ENDPOINT": "http://h?a", "OTLP_TIMEOUT": "5", "OTLP_METRICS_TIMEOUT": "-1",
              "OTEL_METRIC_EXPORT_INTERVAL": "1s"}, "http://h/v1/metrics?a 60000 5"),
            *(({"OTLP_ENDPOINT": url}, "")
              for url in ("h:4318", "ftp://h", "http://", "http://h\n")),
        ]:
            self.spawn(PROGRAM, "settings", **variables)
            self.assertEqual(self.process.communicate()[0].strip(), expected)

    def test_headers_attributes_and_gzip(self):
        self.start(OTLP_HEADERS="general=1", OTLP_COMPRESSION="gzip", OTEL_SERVICE_NAME="shop",
                   OTLP_METRICS_HEADERS=" Authorization = Basic%20YQ== ,empty=,",
                   OTEL_RESOURCE_ATTRIBUTES="service.name=other,place=caf%C3%A9%2C+bar",
                   OTEL_METRIC_EXPORT_INTERVAL="20")
        request = self.receiver.take()
        self.assertEqual(request.path, "/v1/metrics")
        self.assertEqual([request.headers[name] for name in
                          ("Authorization", "empty", "general", "Content-Encoding")],
                         ["Basic YQ==", "", None, "gzip"])
        self.assertEqual([request.resource["service.name"], request.resource["place"]],
                         ["shop", "café,+bar"])
        self.assertEqual(self.stop(), [])

    def test_wrong_values_are_ignored_with_a_warning(self):
        for headers, resource in (("a=secret,b=1%0D%0AEvil:%201", "a=1,b=%FF"),
                                  ("a=secret,Evil:%20b=1", "a=1,b"),
                                  ("a=secret,content-length=1", "a=1,b=%0")):
            self.start(OTLP_HEADERS=headers, OTEL_RESOURCE_ATTRIBUTES=resource,
                       OTLP_PROTOCOL="grpc", OTLP_COMPRESSION="zstd", OTEL_SDK_DISABLED="1")
            warnings = self.stop()
            self.assertEqual(sum(" is ignored: " in line for line in warnings), 5, warnings)
            self.assertNotIn("secret", str(warnings))
            [request] = self.receiver.take_all()
            self.assertFalse({"a", "b", "Evil"} & {*request.headers, *request.resource})
            self.assertEqual(request.resource["service.name"], "unknown_service:otlp-program")

    def test_options_outrank_variables(self):
        self.start(self.receiver.url + "/mine", "key", "1", OTLP_HEADERS="KEY=0,other=2",
                   OTEL_SERVICE_NAME="shop", OTLP_COMPRESSION="none")
        request = self.push("add jobs 1")
        self.assertEqual((request.path, request.headers.get_all("key"), request.headers["other"],
                          request.resource["service.name"], list(request.metrics)),
                         ("/mine", ["1"], "2", "from options", ["jobs"]))
        self.start(self.receiver.url, "key", "1\r\nEvil: 1", error=errno.EINVAL)

    def test_exporting_can_be_turned_off(self):
        for variables in ({"OTEL_SDK_DISABLED": "TRUE"}, {"OTEL_METRICS_EXPORTER": "none"}):
            self.start(**variables)
            self.tell("flush")
            self.assertEqual((self.stop(), self.receiver.take_all()), ([], []))

    def test_mutual_tls(self):
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                       "-keyout key -out chain -subj /CN=test "
                       "-addext subjectAltName=IP:127.0.0.1".split(),
                       capture_output=True, check=True)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="chain")
        tls.verify_mode = ssl.CERT_REQUIRED
        tls.load_cert_chain("chain", "key")
        self.use(Receiver(tls).listen())
        client = {"OTLP_CLIENT_CERTIFICATE": "chain", "OTLP_METRICS_CLIENT_KEY": "key"}
        self.start(**client, OTLP_TIMEOUT="200")
        self.stop(errno.EAGAIN)
        self.start(**client, OTLP_CERTIFICATE="chain")
        self.assertEqual(self.push("add jobs 1").value("jobs"), 1)
        self.start(OTLP_CERTIFICATE="absent", error=errno.ENOENT)


class Failures(PushTest):
    def test_transient_ones_are_retried_with_the_same_request(self):
        self.start(**DELTA)
        for reply in ("close", *((status, {}, b"") for status in (429, 502, 504))):
            self.receiver.replies = [reply]
            self.tell("add jobs 2", "flush")
            first, second = self.receiver.take_all()
            self.assertEqual((first.body, first.value("jobs")), (second.body, 2))
            self.assertGreater(second.time - first.time, 0.24)
        self.assertEqual(self.stop(), [])

    def test_retry_after(self):
        self.start()
        date = int(time.time()) + 3
        self.receiver.replies = [
            (503, {"Retry-After": email.utils.formatdate(date, usegmt=True)}, b""),
            (429, {"Retry-After": "2"}, b"")]
        self.tell("flush")
        _, second, third = self.receiver.take_all()
        self.assertGreater(second.time, date - 0.02)
        self.assertGreater(third.time - second.time, 1.99)

    def test_a_long_pause_outlasts_pushes_but_does_not_hold_up_the_stop(self):
        self.start()
        self.receiver.replies = [(429, {"Retry-After": "1000"}, b"")]
        self.tell("flush", "flush", error=errno.EAGAIN)
        self.stop(errno.EAGAIN)
        self.assertEqual(len(self.receiver.take_all()), 1)

    def test_others_are_counted_and_not_retried(self):
        partial = schema.ExportMetricsServiceResponse()
        partial.partial_success.rejected_data_points = 2
        partial.partial_success.error_message = "too\x1b old\n"
        self.start()
        rejected = 0
        for reply, reason in [((200, {}, partial.SerializeToString()), "points: too? old?"),
                              ((400, {}, b"\x08\x03\x12\x03bad"), "status 400: bad"),
                              ((500, {}, b"plain words\n"), "status 500: plain words"),
                              ((307, {"Location": self.receiver.url}, b""), "status 307")]:
            self.receiver.replies = [reply]
            self.tell("flush", error=errno.EREMOTEIO)
            self.assertTrue(self.reason.endswith(reason), self.reason)
            [request] = self.receiver.take_all()
            points = sum(len(metric.points) for metric in request.metrics.values())
            rejected += 2 if reply[0] == 200 else points
        partial.partial_success.rejected_data_points = 0
        self.receiver.usual = 200, {}, partial.SerializeToString()
        request = self.push()
        self.assertEqual(request.value("statreg/otlp/rejected_points"), rejected)
        self.assertEqual(request.value("statreg/otlp/failures"), 4)
        self.assertEqual(len(self.stop()), 5)

    def test_an_outage_loses_no_count(self):
        for variables, total in ((DELTA, sum), ({}, max)):
            self.use(Receiver())
            self.start(OTLP_TIMEOUT="700", **variables)
            self.tell("release gone 7", *["add jobs 2", "flush"] * 2, error=errno.EAGAIN)
            self.receiver.listen()
            # On a busy machine a request may time out, and so come twice.
            while print("flush", file=self.process.stdin, flush=True) or self.answer():
                pass
            self.assertIn("did not answer", self.process.stderr.readline())
            requests = {each.body: each for each in self.receiver.take_all()}.values()
            self.assertEqual(total(each.value("jobs") for each in requests), 4)
            gone = [each.value("gone") for each in requests if "gone" in each.metrics]
            self.assertEqual(gone, [7])

    def test_a_receiver_that_hangs_delays_no_other_sink(self):
        self.receiver.usual = "hang"
        self.start(OTLP_TIMEOUT="0", OTEL_METRIC_EXPORT_INTERVAL="10")
        self.receiver.take()
        self.tell("add jobs 3", "report page")
        with open("page") as page:
            self.assertIn("jobs_total 3\n", page.read())

    def test_a_receiver_that_hangs_does_not_hold_up_the_stop(self):
        self.receiver.usual = "hang"
        self.start(OTLP_TIMEOUT="300", OTEL_METRIC_EXPORT_INTERVAL="10")
        self.receiver.take()
        self.tell("add jobs 1", "fork")
        self.stop(errno.EAGAIN)


@unittest.skipUnless(STATREG, "the command is not built")
class Serve(PushTest):
    def work(self, *lines):
        os.makedirs("run", exist_ok=True)
        subprocess.run(WORKER, input="".join(f"{line}\n".replace(" ", "\t") for line in lines),
                       env={"STATREG_LIVE": "run"}, text=True, check=True)

    def end(self):
        self.process.terminate()
        output, errors = self.process.communicate(timeout=PATIENCE)
        self.assertEqual(self.process.returncode, 0, errors)
        return output

    def test_it_pushes_what_it_serves(self):
        self.work("counter jobs 2")
        self.work("counter jobs 3")
        self.spawn(STATREG, "serve", "--otlp", "--port=0", "run")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.process.stdout.readline().strip()) as page:
            self.assertIn(b"jobs_total 5\n", page.read())
        self.end()
        [request] = self.receiver.take_all()
        self.assertEqual([request.value("jobs"), request.value("statreg/otlp/failures")], [5, 0])

    def test_deltas_start_with_it_and_outlive_a_change_of_kind(self):
        self.work("counter jobs 100", "counter changed 1")
        self.spawn(STATREG, "serve", "--otlp", "--no-listen", "run", **DELTA,
                   OTEL_METRIC_EXPORT_INTERVAL="50")
        requests = [self.receiver.take()]
        self.work("counter jobs 2", "avg changed 9")
        self.assertEqual(self.end(), "")
        requests += self.receiver.take_all()
        self.assertEqual(sum(each.value("jobs") for each in requests), 2)
        self.assertEqual(sum(each.point("changed").sum for each in requests
                             if each.metrics["changed"].kind == "histogram"), 9)


if __name__ == "__main__":
    unittest.main()
