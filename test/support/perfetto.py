"""Perfetto's trace processor, run in Node.js and driven by its own protocol of requests."""

import base64
import collections
import contextlib
import pathlib
import struct
import subprocess

HERE = pathlib.Path(__file__).resolve().parent

# From Perfetto's trace_processor.proto.
APPEND, FINALIZE, QUERY, RESET = 1, 2, 3, 11
METHOD, FATAL_ERROR, TRACE_DATA, QUERY_ARGUMENTS, APPEND_RESULT, QUERY_RESULT = (
    2, 5, 101, 103, 201, 203)
NULL, INTEGER, REAL, STRING = 1, 2, 3, 4

WARNINGS = "select name from stats where value > 0 and severity in ('error', 'data_loss')"
SLICES = """
select s.name, s.category, s.ts as start, s.dur as duration, parent.name as parent,
       s.arg_set_id as args, thread.name as thread, process.pid, track.type as track
from slice s join track on track.id = s.track_id
left join slice parent on parent.id = s.parent_id
left join thread_track on thread_track.id = s.track_id
left join process_track on process_track.id = s.track_id
left join thread on thread.utid = thread_track.utid
left join process on process.upid = coalesce(thread.upid, process_track.upid)
order by s.id"""
ARGUMENTS = """
select arg_set_id, substr(key, 6) as key, coalesce(int_value, real_value, string_value) as value
from args where key glob 'args.*'"""
FLOWS = """
select a.name, a.ts as start, b.ts as end, around_a.name as "from", around_b.name as "to",
       a.category = 'flow' and b.category = 'flow' and a.name = b.name as is_bound
from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
left join slice around_a on around_a.id = a.parent_id
left join slice around_b on around_b.id = b.parent_id
order by b.ts"""
COUNTERS = """
select name, value from counter join process_counter_track track on track.id = track_id
order by counter.id"""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def read_varint(data, at):
    number = shift = 0
    while data[at] & 128:
        number |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def decode(data):
    """Gives each field's values, which in these messages are varints or strings of bytes."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def signed_varints(data):
    at = 0
    while at < len(data):
        number, at = read_varint(data, at)
        yield number - (number >> 63 << 64)


def cells(batch):
    types, integers, reals, strings = (b"".join(batch[number]) for number in (1, 2, 3, 5))
    values = {
        INTEGER: signed_varints(integers),
        REAL: (real for real, in struct.iter_unpack("<d", reals)),
        STRING: iter(strings.decode().split("\0")),
    }
    return [None if kind == NULL else next(values[kind]) for kind in types]


class Viewer:
    def __init__(self, engine):
        self.engine = engine

    def call(self, method, arguments=b""):
        request = field(1, field(METHOD, method) + arguments)
        self.engine.stdin.write(base64.b64encode(request) + b"\n")
        self.engine.stdin.flush()
        line = self.engine.stdout.readline()
        replies = [decode(reply) for reply in decode(base64.b64decode(line))[1]]
        if not replies or replies[0][FATAL_ERROR]:
            raise RuntimeError(f"the trace processor failed: {replies}")
        return replies

    def query(self, sql):
        """Gives the rows, as dictionaries, from the trace that was read last."""
        replies = self.call(QUERY, field(QUERY_ARGUMENTS, field(1, sql.encode())))
        result = decode(b"".join(reply[QUERY_RESULT][0] for reply in replies))
        if any(result[2]):
            raise RuntimeError(result[2][0].decode())
        names = [name.decode() for name in dict.fromkeys(result[1])]
        values = [cell for batch in result[3] for cell in cells(decode(batch))]
        return [dict(zip(names, values[at:at + len(names)]))
                for at in range(0, len(values), len(names))]

    def load(self, text):
        """Gives the import's errors."""
        self.call(RESET)
        reply, = self.call(APPEND, field(TRACE_DATA, text.encode()))
        self.call(FINALIZE)
        errors = [error.decode() for error in decode(reply[APPEND_RESULT][0])[2]]
        return errors + [row["name"] for row in self.query(WARNINGS)]

    def read(self, text):
        """
        Gives the warnings, threads' slices, async slices, processes' marks, flows and counters, in
        nanoseconds. A flow goes from and to the slices around the empty ones at its ends.
        """
        model = {"warnings": self.load(text), "slices": [], "async": [], "marks": [],
                 "flows": self.query(FLOWS), "counters": {}}
        model["warnings"] += [
            f"a flow is bound to the wrong slice: {flow}" for flow in model["flows"]
            if not flow["is_bound"]]
        arguments = collections.defaultdict(dict)
        for row in self.query(ARGUMENTS):
            *outer, key = row["key"].split(".")
            members = arguments[row["arg_set_id"]]
            for name in outer:
                members = members.setdefault(name, {})
            members[key] = row["value"]
        for row in self.query(SLICES):
            kind = ("slices" if row["track"] == "thread_track"
                    else "marks" if row["category"] == "instant" else "async")
            if row["category"] != "flow":
                model[kind].append({**row, "args": arguments[row["args"]]})
        for row in self.query(COUNTERS):
            model["counters"].setdefault(row["name"].removesuffix(" value"), []).append(
                row["value"])
        return model


@contextlib.contextmanager
def viewer():
    folder = subprocess.check_output(HERE / "../../tools/fetch-perfetto", text=True).rstrip("\n")
    # Optimising the module takes longer than the tests' small traces would gain.
    command = ["node", "--liftoff", "--no-wasm-tier-up", HERE / "perfetto_engine.cjs", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        yield Viewer(engine)
