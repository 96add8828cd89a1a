"""Has Doxygen parse the public headers, and gives their declarations by the comment above them."""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
PUBLIC = re.compile(r"(statreg|STATREG|STAT)_(?!API$)\w*[^_]")
OPAQUE = re.compile(r"typedef struct \w+ \w+;")
# The first comment, and any other that has a blank line beneath it.
ABOUT_THE_HEADER = re.compile(r"(?sm)\A/\*(.*?)\*/|^/\*((?:(?!\*/).)*)\*/\n\n")


class Declaration(NamedTuple):
    names: list[str]  # its own, then an enum's constants
    code: str
    is_type: bool
    mentions: list[str]  # the words of a function's result and parameters
    comment: str
    lines: range  # in the header, from 0


class Run(NamedTuple):
    """Declarations with no blank line between them, and the comment above the first."""

    comment: str
    declarations: list[Declaration]

    @property
    def names(self) -> list[str]:
        return [name for each in self.declarations for name in each.names]


class Header(NamedTuple):
    name: str
    comment: str
    runs: list[Run]


def unframe(comment: str) -> str:
    """Takes the column of stars from the inside of a comment."""
    return re.sub(r"^ *\* ?", "", comment, flags=re.MULTILINE).strip()


def macro(name: str, node: ElementTree.Element) -> str:
    """Shows what it expands to only if that is a constant with no private name in it."""
    if node.find("param") is not None:
        parameters = ", ".join(each.findtext("defname", "") for each in node.findall("param"))
        return f"#define {name}({parameters})"
    value = "".join(part for each in node.findall("initializer") for part in each.itertext())
    value = value.partition("/*")[0].strip()
    return f"#define {name} " + ("..." if re.search(r"_\b", value) else value)


def declaration(node: ElementTree.Element, source: list[str]) -> Declaration:
    name = node.findtext("name", "") + node.findtext("compoundname", "")
    place = node.findall("location")[0].attrib
    first = int(place["line"]) - 1
    last = max(first, int(place.get("bodyend", 0)) - 1)
    kind = node.get("kind")
    while kind != "define" and ";" not in source[last]:
        last += 1
    code = "\n".join(source[first:last + 1])
    remark = "".join(re.findall(r" /\*.*\*/$", source[last]))
    signature = node.findtext("definition", "") + node.findtext("argsstring", "")

    if kind == "function":
        code = re.sub(r"(?<=\w)\(\*", " (*", signature.replace("* ", "*")) + ";" + remark
    elif kind == "define":
        code = macro(name, node) + remark
    names = [name, *(each.findtext("name", "") for each in node.findall("enumvalue"))]
    return Declaration([each for each in names if PUBLIC.fullmatch(each)], code,
                       kind not in ("function", "define"), re.findall(r"\w+", signature),
                       unframe(node.findtext("detaileddescription//verbatim", "")),
                       range(first, last + 1))


def read_header(path: Path, nodes: list[ElementTree.Element]) -> Header:
    text = path.read_text(encoding="utf-8")
    source = text.split("\n")
    runs: list[Run] = []
    end = 0
    for each in sorted((declaration(node, source) for node in nodes), key=lambda d: d.lines.start):
        # A struct with a typedef of the same name comes twice.
        if not each.names or each.lines.start < end:
            continue
        if each.comment or "" in source[end:each.lines.start]:
            runs.append(Run(each.comment, []))
        runs[-1].declarations.append(each)
        end = each.lines.stop
    # An opaque type with no comment leaves nothing to show.
    runs = [run for run in runs
            if run.comment or not all(OPAQUE.fullmatch(each.code) for each in run.declarations)]
    about = [unframe(first or other) for first, other in ABOUT_THE_HEADER.findall(text)]
    return Header(path.name, "\n\n".join(about), runs)


def read_headers(doxygen: str, folder: Path) -> list[Header]:
    nodes: dict[str, list[ElementTree.Element]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        settings = f'INPUT = "{folder.resolve()}"\nOUTPUT_DIRECTORY = "{scratch}"\n'
        settings += 'INPUT_FILTER = "sed -Ezf comments.sed"\n@INCLUDE = Doxyfile\n'
        subprocess.run([doxygen, "-"], input=settings, text=True, cwd=HERE, check=True)
        for path in sorted(Path(scratch).glob("xml/*.xml")):
            tree = ElementTree.parse(path)
            for node in (tree.findall("compounddef[@kind='struct']")
                         + tree.findall("compounddef[@kind='file']/sectiondef/memberdef")):
                file = Path(node.findall("location")[0].attrib["file"])
                nodes.setdefault(file.name, []).append(node)
    return [read_header(path, nodes.get(path.name, [])) for path in sorted(folder.glob("*.h"))]
