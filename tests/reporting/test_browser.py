"""The HTML's controls, worked in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from scipy.stats import binomtest

from tests.reporting import sample_studies

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --virtual-time-budget=5000 --window-size=1300,900 --dump-dom"
)
SCRIPT = """<script type="module">
const select = (selector) => document.querySelector(selector), row = select(".explorer tbody tr"), states = {};
const recordState = (name) => states[name] = {
  interval: row.querySelector("output").textContent,
  is_marked: row.innerText.includes("not planned"),
  is_warned: select(".explorer [role=status]").checkVisibility(),
  bar: row.querySelector(".bar").getBoundingClientRect().width,
  fixed: [...document.querySelectorAll(".outcome, .verdict, section")].map((element) => element.textContent).join(),
};
const selectMethod = (method) => {
  row.querySelector("select").value = method;
  row.querySelector("select").dispatchEvent(new Event("change", {bubbles: true}));
};
recordState("start");
for (const level of ["90%", "99%", "95%"]) { select(`input[value="${level}"]`).click(); recordState(level); }
selectMethod("clopper_pearson"); recordState("exact");
select("button[type=reset]").click(); await new Promise((done) => setTimeout(done, 10)); recordState("reset");
await document.fonts.ready;
document.body.innerText = JSON.stringify({
  states, title: document.title, images: document.images.length,
  fetched: performance.getEntriesByType("resource").length,
  fonts: [...document.fonts].map((font) => font.status),
  overflow: document.documentElement.scrollWidth > document.documentElement.clientWidth,
});
</script>"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def page_state(special_character_study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("browser")
    page = directory / "report.html"
    page.write_bytes((special_character_study.output_directory / "report.html").read_bytes() + SCRIPT.encode())
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={directory / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))


@pytest.mark.parametrize(
    ("state", "level", "method", "is_marked"),
    [
        ("start", 0.95, "wilson", False),
        ("90%", 0.90, "wilson", True),
        ("99%", 0.99, "wilson", True),
        ("95%", 0.95, "wilson", False),
        ("exact", 0.95, "exact", True),
        ("reset", 0.95, "wilson", False),
    ],
)
def test_each_choice_shows_its_interval_and_is_marked_unless_planned(
    page_state, special_character_study, state, level, method, is_marked
):
    finding, actual = special_character_study.results.endpoints[sample_studies.FORMULA], page_state["states"][state]
    low, high = binomtest(finding.events, finding.n).proportion_ci(level, method)
    assert actual["interval"] == f"{100 * low:.1f} to {100 * high:.1f}"
    assert actual["is_marked"] == actual["is_warned"] == is_marked
    assert actual["fixed"] == page_state["states"]["start"]["fixed"]


def test_the_bar_follows_the_level(page_state):
    assert (
        0 < page_state["states"]["90%"]["bar"] < page_state["states"]["95%"]["bar"] < page_state["states"]["99%"]["bar"]
    )


def test_the_page_is_offline_fits_its_window_and_runs_no_users_markup(page_state):
    assert page_state["title"] == f"{sample_studies.GREEK} {sample_studies.MARKUP}"
    assert (page_state["images"], page_state["fetched"], page_state["overflow"]) == (0, 0, False)
    assert page_state["fonts"] == ["loaded"] * 4
