"""Reads docs/tutorial.md as the things that its reader does."""
import re
from typing import NamedTuple

from manual import TOP, tokens

TIME = r"\d[\d.]* (?:ns|us|ms|s)\b|\d[\d.]*%"


class Edit(NamedTuple):
    """Of the server's source, which starts empty."""

    before: str
    after: str


class Command(NamedTuple):
    text: str
    output: str = ""


def side(diff, marks):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in marks)


def actions(block):
    if block.info == "c":
        return [Edit("", block.content)]
    if block.info == "diff":
        return [Edit(side(block.content, " -"), side(block.content, " +"))]
    if block.info == "sh":
        return [Command(block.content)]
    assert block.info == "console" and block.content.startswith("$ "), block.content
    return [Command(*re.split(r"(?<!\\)\n", part, maxsplit=1))
            for part in re.split(r"(?m)^\$ ", block.content)[1:]]


def read():
    return [action for token in tokens(TOP / "docs/tutorial.md") if token.type == "fence"
            for action in actions(token)]


def steady_part(output, counts_vary):
    """Leaves out what differs from run to run: times, and the widths of the columns with them."""
    # Which threads answer is the kernel's choice, and it decides these two endings.
    output = re.sub(r"(?m)(,| parallel)$", "", re.sub(TIME, "#", output))
    if counts_vary:
        output = re.sub(r"\d[\d.]*", "#", re.sub("[▁-█]", "", output))
    return [" ".join(line.split()) for line in output.splitlines() if line.strip()]
