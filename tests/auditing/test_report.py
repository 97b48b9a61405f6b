"""What the report and result.json show, and what they never do."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from auditing.clinic import clinic, measurements
from synthparity import audit
from synthparity.report.audit import page

MARKUP = "<img src=x onerror=alert(1)></td>{{7*7}}$x^$`"


def secrets_in_a_clinic():
    """One person with many rows has a label and a code of their own, and others the extremes."""
    table = clinic(600, ids=True)
    table["stage"] = np.resize([1, 2, 3], 600)
    table.loc[:29, ["patient_id", "ward", "stage"]] = "NHS000000X", "Zebra unit", 4177
    table.loc[40, ["died", "cost", "age"]] = "Quokka", 987654.32, 117
    table.loc[41:42, "sex"] = "Xenon"
    table.loc[43, "admitted"] = pd.Timestamp("1987-06-05")
    table["note"] = [f"Seen by doctor Yarrow{row} at home today" for row in range(600)]
    return table


@pytest.mark.parametrize("release", ["copy", "other", "extra"])
def test_no_record_identifier_extreme_or_rare_label_is_shown(release):
    real = secrets_in_a_clinic()
    made = {
        "copy": real,
        "other": clinic(600, 2).assign(stage=np.resize([1, 2, 3], 600)),
        "extra": real[::-1].assign(Quokka=1, sex="Xenon"),
    }[release]
    outcome = audit(real, made, target="died")
    html = re.sub(r"data:image/[^\"]*", "", outcome.to_html())
    # Long fractions are the audit's own statistics, in which any digits may turn up.
    stored = re.sub(r"\d\.\d{6,}", "", outcome.to_json())
    cells = [*real["cost"].astype(str)[real["cost"] > 1000], "117", "1987", "4177", "987654"]
    assert outcome.result["distributions"]
    for text in (html, stored, repr(outcome), outcome.to_junit(), outcome.to_markdown()):
        assert not re.search("NHS0|Zebra|Quokka|Xenon|Yarrow", text)
        assert set(cells).isdisjoint(re.findall(r"\d+(?:\.\d+)?", text))


def test_every_drawn_group_holds_three_people():
    real = clinic(60).assign(ward=["a"] * 57 + ["b", "b", None])
    found = audit(real, clinic(60, 2)).result["distributions"]
    assert [label for label, share, _ in found["ward"] if share] == ["a"]
    assert min(share for groups in found.values() for _, share, _ in groups if share) >= 3 / 60


def test_the_report_is_made_from_the_stored_result_alone():
    outcome = audit(clinic(200), [clinic(200, 2), clinic(200, 3)], clinic(200, 1), target="died")
    assert page(json.loads(outcome.to_json())) == outcome.to_html()


def test_a_copy_meets_the_papers_standard_and_still_fails():
    outcome = audit(clinic(200), clinic(200))
    assert (outcome.result["paper_standard"]["met"], outcome.verdict) == ([True], "fail")


def test_in_a_browser_80_columns_fit_markup_stays_text_and_it_prints(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")

    def table(seed, shift):
        wide = (measurements(200, 78, seed) + shift).add_prefix("a_rather_long_name_" * 3)
        labels = np.resize([MARKUP, "b", "c"] if shift == 0 else ["b", "c"], 200)
        return wide.assign(**{MARKUP: labels, "<b>y</b>": np.arange(200) % 2})

    audit(table(0, 0), table(2, 9), table(1, 0), target=MARKUP, keys="<b>y</b>", out=tmp_path)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        tab, events = browser.new_page(), []
        for kind in ("dialog", "pageerror", "request"):
            tab.on(kind, lambda event: events.append(getattr(event, "url", "script")))
        tab.goto(address := (tmp_path / "report.html").as_uri())
        assert [event for event in events if not event.startswith("data:")] == [address]
        assert tab.locator("script, img[onerror]").count() == 0
        assert MARKUP in tab.inner_text("main")
        assert tab.inner_text(".verdict").startswith("Fail: do not share")
        assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        for width in (1100, 480):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
        assert 2 <= len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) <= 12
        browser.close()
