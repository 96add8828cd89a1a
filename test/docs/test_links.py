"""Relative links in the manual lead somewhere."""
import collections
import re
import unittest
from urllib.parse import unquote, urlsplit

from manual import PAGES, TOP, tokens


def anchors(page):
    """GitHub's names for the headings. A repeated name gets a number."""
    seen = collections.Counter()
    parsed = tokens(page)
    for opening, heading in zip(parsed, parsed[1:]):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children if part.type != "html_inline")
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def links(page):
    """The file and the anchor of each relative link or image."""
    for token in tokens(page):
        for part in token.children or []:
            if part.type in ("link_open", "image"):
                url = urlsplit(part.attrGet("href") or part.attrGet("src") or "")
                if not url.scheme and not url.netloc:
                    target = (page.parent / unquote(url.path)).resolve() if url.path else page
                    yield target, unquote(url.fragment)


class Links(unittest.TestCase):
    def test_files_and_anchors_exist(self):
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(f"{page.relative_to(TOP)} links to {target}"):
                    self.assertTrue(target.exists() and target.is_relative_to(TOP))
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, list(anchors(target)))

    def test_each_page_is_linked_from_another(self):
        linked = {target for page in PAGES for target, _ in links(page) if target != page}
        self.assertEqual(set(PAGES[1:]) - linked, set())


if __name__ == "__main__":
    unittest.main()
