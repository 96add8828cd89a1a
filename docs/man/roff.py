"""Turns the text of a comment, or a declaration, into the man macros."""

import re
import textwrap
from collections.abc import Container

from headers import unframe

# What a terminal of 80 columns leaves beside the margins.
WIDTH = 71
NARROWEST_COLUMN = 30
# Stands for a space at which no line may break.
GLUE = "\0"
ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "^": r"\(ha", "~": r"\(ti"})
# An item of a list, indented lines, or a paragraph.
BLOCK = re.compile(r"^- (?P<item>.*(?:\n  .*)*)|^(?P<example>  .*(?:\n+  .*)*)"
                   r"|^(?P<paragraph>.+(?:\n(?!- |  ).+)*)", re.MULTILINE)
ROW = re.compile(r"(.*\S)  +(\S(?s:.*))")


def escape(text: str) -> str:
    text = re.sub(r"[^\0-\x7f]", lambda each: rf"\[u{ord(each[0]):04X}]", text.translate(ESCAPES))
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def bold(text: str, names: Container[str]) -> str:
    return re.sub(r"\w+", lambda word: rf"\fB{word[0]}\fR" if word[0] in names else word[0], text)


def table(lines: str) -> str:
    """Lets the last column wrap. Gives nothing unless the lines are columns."""
    found = [ROW.fullmatch(row) for row in re.split(r"\n(?! )", lines)]
    rows = [row for row in found if row]
    if len(rows) < len(found):
        return ""
    indent = min(row.start(2) for row in rows)
    longest_word = max(len(word) for row in rows for word in row[2].split())
    if indent + max(longest_word, NARROWEST_COLUMN) > WIDTH - 4:
        indent = 3
    entries = [f".TP {indent}\n{escape(row[1])}\n{escape(' '.join(row[2].split()))}"
               for row in rows]
    return "\n".join([".PD 0", *entries, ".PD"])


def prose(comment: str, names: Container[str]) -> str:
    """Sets `code` in italics and the names in bold."""
    blocks = []
    for block in BLOCK.finditer(comment):
        if block["example"]:
            lines = textwrap.dedent(block["example"]).replace("`", "")
            body = table(lines) or f".EX\n{escape(lines)}\n.EE"
            blocks.append(f".PP\n.RS 4\n{body}\n.RE")
        else:
            text = bold(escape(" ".join((block["item"] or block["paragraph"]).split())), names)
            text = re.sub(r"`([^`]*)`", r"\\fI\1\\fR", text)
            blocks.append((".IP \\(bu 2\n" if block["item"] else ".PP\n") + text)
    return "\n".join(blocks)


def fold_comment(comment: re.Match[str]) -> str:
    indent, code, text = comment[1], comment[2].rstrip(), " ".join(unframe(comment[3]).split())
    if code and len(comment[0]) <= WIDTH:
        return comment[0]
    folded = textwrap.fill(f"/* {text}{GLUE}*/", WIDTH, initial_indent=indent,
                           subsequent_indent=indent + "   ", break_on_hyphens=False)
    return folded.replace(GLUE, " ") + (f"\n{indent}{code}" if code else "")


def fold_parameters(line: re.Match[str]) -> str:
    """Breaks only after a comma or the parenthesis, and aligns with that where there is room."""
    start, parameters = line[1], [each.replace(" ", GLUE) for each in line[2].split(", ")]
    aligned = len(start) + max(map(len, parameters)) < WIDTH
    indent = " " * (len(start) if aligned else 8)
    folded = textwrap.fill(", ".join(parameters), WIDTH, initial_indent=indent,
                           subsequent_indent=indent, break_long_words=False).replace(GLUE, " ")
    return start + (folded.lstrip() if aligned else "\n" + folded)


def listing(code: str, names: Container[str]) -> str:
    """Shows it as a C compiler sees it, folded to the width of a page."""
    code = re.sub(r"#ifdef __cplusplus.*?#else\n(.*?)#endif\n", r"\1", code, flags=re.DOTALL)
    code = re.sub(r" STATREG_OPTIONAL_|STATREG_EXTENSION_ |`", "", code)
    code = re.sub(r",\n +(?=[^\n;]*\);)", ", ", code)
    code = re.sub(r"^( *)([^\n]*?)/\*(.*?)\*/", fold_comment, code, flags=re.DOTALL | re.MULTILINE)
    code = re.sub(r"^([^(/\n]*(?:\(\*\w+\))?\()(.*\);)$", fold_parameters, code, flags=re.MULTILINE)
    return f".PP\n.EX\n{bold(escape(code), names)}\n.EE"
