"""Writes a page in man3/ for each commented run of declarations, and the index in man7/."""

import argparse
import re
import shutil
from pathlib import Path

from headers import Header, Run, read_headers
from roff import escape, listing, prose

ADD_ON_OF = {"http.h": "http", "load.h": "load", "sum.h": "load", "mpi.h": "mpi", "otlp.h": "otlp"}
CONVENTIONS = "base.h"


def library(header: Header) -> str:
    return f"statreg-{ADD_ON_OF[header.name]}" if header.name in ADD_ON_OF else "statreg"


def summary(comment: str) -> str:
    """The first sentence, past any line that only shows how a macro is called."""
    text = re.sub(r"\A\w+\(.*\)\n\n", "", comment).split("\n\n")[0].replace("`", "")
    return re.split(r"\.(?: |$)|:$", " ".join(text.split()))[0]


def references(names: list[str]) -> str:
    return ",\n".join(f".BR {name} (3)" for name in dict.fromkeys(names))


def page(name: str, section: int, version: str, sections: dict[str, str]) -> str:
    # Names are long, and must not be hyphenated or spread out.
    lines = [".nr HY 0", ".ds AD l",
             f'.TH {name} {section} "" "statreg {version}" "statreg Manual"', ".nh", ".ad l"]
    for title, body in sections.items():
        if body:
            lines += [f".SH {title}", body]
    return re.sub(r"(\n\.S[HS] .*)\n\.PP", r"\1", "\n".join(lines)) + "\n"


def code_of(run: Run) -> str:
    return listing("\n".join(each.code for each in run.declarations), run.names)


def link_flags(header: Header) -> str:
    flags = " ".join(f"-l{name}" for name in dict.fromkeys([library(header), "statreg"]))
    return prose(f"Link with `{flags}`. The name for pkg-config is `{library(header)}`.", ())


def sections_of(run: Run, header: Header, runs: dict[str, Run]) -> dict[str, str]:
    mentioned = [word for each in run.declarations for word in each.mentions if word in runs]
    types = {runs[name].names[0]: runs[name] for name in mentioned if runs[name] is not run}
    cited = re.findall(r"\w+", run.comment)
    neighbours = [each.names[0] for each in header.runs
                  if not all(declaration.is_type for declaration in each.declarations)]
    related = references(sorted(name for name in cited + neighbours
                                if name in runs and runs[name] is not run))
    return {
        "NAME": ", ".join(run.names) + r" \- " + escape(summary(run.comment)),
        "SYNOPSIS": f".B #include <statreg/{header.name}>\n{code_of(run)}\n"
                    + link_flags(header),
        "DESCRIPTION": prose(run.comment, runs),
        "TYPES": "\n".join(f".SS {name}\n{prose(each.comment, runs)}\n{code_of(each)}"
                           for name, each in types.items()),
        "NOTES": "" if header.name == CONVENTIONS else prose(header.comment, runs),
        "SEE ALSO": ",\n".join(filter(None, [related, ".BR statreg (7)"])),
    }


def index(headers: list[Header], runs: dict[str, Run]) -> dict[str, str]:
    entries = []
    for header in headers:
        entries += [f".SS <statreg/{header.name}>, in lib{escape(library(header))}",
                    # With no pages to hold it, the comment stands here in full.
                    prose(summary(header.comment) + "." if header.runs else header.comment, runs)]
        entries += [f".PP\n{references(run.names)}\n.RS 4\n{escape(summary(run.comment))}\n.RE"
                    for run in header.runs]
    conventions, = (header.comment for header in headers if header.name == CONVENTIONS)
    return {
        "NAME": r"statreg \- lock-free counters and statistics: conventions and index of the C API",
        "SYNOPSIS": ".B #include <statreg/statreg.h>",
        "DESCRIPTION": prose(conventions, runs),
        "INDEX": "\n".join(entries),
        "SEE ALSO": ".BR statreg (1)",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doxygen", default="doxygen")
    parser.add_argument("--version", required=True)
    parser.add_argument("--depfile", type=Path, help="where to list the headers, for the build")
    parser.add_argument("headers", type=Path, help="the folder of the public headers")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()

    headers = read_headers(options.doxygen, options.headers)
    runs = {name: run for header in headers for run in header.runs for name in run.names}
    files = {"man7/statreg.7": page("statreg", 7, options.version, index(headers, runs))}
    for header in headers:
        # tools/debs sorts the pages into packages by this line.
        origin = f'.\\" Generated from {header.name}, of lib{library(header)}.\n'
        for run in header.runs:
            name, *others = run.names
            sections = sections_of(run, header, runs)
            files[f"man3/{name}.3"] = origin + page(name, 3, options.version, sections)
            files |= {f"man3/{other}.3": f".so man3/{name}.3\n{origin}" for other in others}

    for folder in ("man3", "man7"):
        shutil.rmtree(options.output / folder, ignore_errors=True)
        (options.output / folder).mkdir(parents=True)
    for file, text in files.items():
        (options.output / file).write_text(text, encoding="utf-8")
    if options.depfile:
        inputs = [options.headers, *(options.headers / header.name for header in headers)]
        paths = " ".join(str(path).replace(" ", "\\ ") for path in inputs)
        options.depfile.write_text(f"{options.output / 'man3'}: {paths}\n")


if __name__ == "__main__":
    main()
