"""Snapshots with chosen times, so that their rates are known."""

import json
import os
import time
from collections import Counter
from pathlib import Path

# No test runs for long enough to find a snapshot after this moment stale.
START = int(time.time()) + 3600


def snapshot(start, end, stats, reset=False):
    """Times are seconds from START. A stat is a counter's value, or else its members."""
    return json.dumps({
        "format": "statreg", "version": 1, "time_ns": START * 10**9 + round(end * 1e9),
        "interval_ns": round((end - start) * 1e9), "reset": reset,
        "stats": [
            {"key": key, **(stat if isinstance(stat, dict) else {"kind": "counter", "value": stat})}
            for key, stat in sorted(stats.items())]}) + "\n"


def interval(start, end, stats):
    return snapshot(start, end, stats, reset=True)


def gauge(value):
    return {"kind": "gauge", "value": value}


def timer(total, count=1):
    each = total // count if count else None
    return {"kind": "timer", "unit": "ns", "count": count, "sum": total, "min": each, "max": each,
            "parallel": False}


def detailed(**details):
    return {"kind": "detailed", "value": sum(details.values()),
            "details": [{"name": name, "value": value} for name, value in details.items()]}


def histogram(*counts):
    """Its buckets end at 10, 100 and 1000 ms, and each sample is at the end of its bucket."""
    samples = [10 ** (i + 1) for i, count in enumerate(counts) for _ in range(count)]
    return {"kind": "histogram", "unit": "ms", "bounds": [10, 100, 1000], "count": len(samples),
            "sum": sum(samples), "min": samples[0], "max": samples[-1],
            "buckets": [{"index": i, "le": 10 ** (i + 1), "count": count}
                        for i, count in enumerate(counts) if count]}


def sampled(*samples):
    """A histogram with automatic buckets."""
    shifts = ((sample, (sample | 64).bit_length() - 7) for sample in samples)
    counts = Counter(64 * shift + ((sample - 1) >> shift) + 1 for sample, shift in shifts)
    return {"kind": "histogram", "count": len(samples), "sum": sum(samples),
            "min": min(samples), "max": max(samples),
            "buckets": [{"index": index, "count": counts[index]} for index in sorted(counts)]}


def cache(hits, misses):
    return {"hits": {"kind": "counter", "value": hits, "ratio": "rate = hits / (hits + misses)"},
            "misses": misses}


def replace(path, text):
    Path("draft").write_text(text)
    os.replace("draft", path)


def append(path, text):
    with open(path, "a") as file:
        file.write(text)
