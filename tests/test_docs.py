import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

import synthparity
from synthparity.validation.cases import all_cases

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = sorted({getattr(synthparity, name).__module__ for name in synthparity.__all__})


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_the_parity_table_has_every_recorded_case():
    table = (ROOT / "docs" / "parity.md").read_text()
    recorded = [name for name, case in all_cases().items() if not case.live_only]
    assert [name for name in recorded if f"| `{name}` |" not in table] == []


@pytest.mark.parametrize("module", PUBLIC)
def test_the_examples_of_public_docstrings_run(module):
    import pandas as pd

    found = doctest.testmod(import_module(module), extraglobs={"pd": pd})
    assert found.failed == 0
