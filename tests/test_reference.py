"""The manual's maps must agree with the code."""

import importlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PACKAGES = ["meta", "meta.text", *(path.name for path in sorted(ROOT.glob("plugins/meta_*")))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("package", PACKAGES)
def test_the_reference_lists_exactly_the_public_names(package):
    section = prose(DOCS / "reference.md").split(f"## `{package}`\n")[1].split("\n## ")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", section)))
    assert sorted(listed) == sorted(importlib.import_module(package).__all__)


@pytest.mark.parametrize("name", ["architecture.md", "sources.md"])
def test_the_paths_on_a_map_exist(name):
    paths = re.findall(r"`((?:meta|plugins|corpora|tests)/[\w/.]*)`", prose(DOCS / name))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_links_lead_to_a_page_and_its_heading():
    def leads_somewhere(page, link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not anchor or not target.exists():
            return target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", prose(target))
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    pages = [ROOT / "README.md", *DOCS.rglob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./#-]+)\)", prose(page))]
    assert links
    assert not ", ".join({f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)})


@pytest.mark.parametrize(
    ("index", "pages"),
    [("README.md", "docs/*.md"), ("README.md", "docs/tutorials/*"), ("docs/benchmarks.md", "docs/benchmarks/*")],
)
def test_every_page_is_listed(index, pages):
    listing = ROOT / index
    paths = [page.relative_to(listing.parent).as_posix() for page in ROOT.glob(pages)]
    assert [path for path in paths if f"({path})" not in prose(listing)] == []
