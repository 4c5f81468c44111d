import shutil
from datetime import date

import pytest
from playwright.sync_api import expect, sync_playwright

from clivet_reports import report, store
from clivet_reports.notes import Note
from clivet_reports.record import Check
from clivet_reports.render import render
from tests.reports.made import HOSTILE, record, result, saved

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
NOTE = Note(
    id="desktop",
    claim="The app wakes.",
    cli="claude",
    outcome="unverified",
    basis="manual",
    date=date(2030, 1, 1),
    reference="Open the app.",
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    check = Check(id="acted", passed=False, events=(HOSTILE,))
    hostile = result("hostile", "fails", claim=HOSTILE, checks=(check,))
    saved(
        folder,
        *(
            record(f"0.{n}.0", result(outcome="fails" if n < 3 else "holds"), result("stop"))
            for n in range(40)
        ),
        record("1.0.0", hostile, cli="grok"),
        record("0.39.0", result(outcome="flaky", held=2, runs=3), mode="live"),
    )
    path = folder / "page.html"
    path.write_text(
        render("report.html", report=report.build(store.load(folder), [NOTE])), encoding="utf-8"
    )
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    faults, fetched = [], set()
    with browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.add(request.url.partition("#")[0]))
        page.goto(address)
        yield page
    assert faults == [] and fetched == {address}


def cell(page, text):
    return page.get_by_role("button", name=text)


def test_the_keyboard_reaches_a_cell_its_evidence_and_back(page):
    for key in ["/", *"steer", *["Tab"] * 7, "End", "ArrowLeft"]:
        page.keyboard.press(key)
    chosen = cell(page, "steer on codex 0.38.0 via dispatch: holds")
    expect(chosen).to_be_focused()
    page.keyboard.press("Enter")
    for text in (
        "spawn child",
        "acted passed",
        "tool_call touch",
        "without steer",
        "changed after 0.2.0, by 0.3.0",
    ):
        expect(page.locator("#detail")).to_contain_text(text)
    expect(page.locator("#command")).to_have_text(
        "clivet run scenarios/steer.yaml --via dispatch --cli codex@0.38.0"
    )
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(chosen).to_be_focused()


def test_old_versions_are_a_page_away_and_changes_one_click(page):
    expect(cell(page, "steer on codex 0.30.0")).to_have_count(0)
    cell(page, "Older codex versions").click()
    expect(cell(page, "steer on codex 0.30.0")).to_be_visible()
    page.get_by_label("Only changes").check()
    expect(page.locator("td button")).to_have_text(["✗", "✓"])
    expect(page.locator("#count")).to_have_text("1 of 4 claims")


def test_live_results_are_apart_and_have_an_address(page):
    expect(cell(page, "flaky")).to_have_count(0)
    page.get_by_label("Model and platform").select_option("live · linux-x64")
    cell(page, "flaky, 2 of 3").click()
    page.reload()
    expect(page.locator("#command")).to_contain_text("--live")
    expect(page.locator("td:not(.note) button")).to_have_count(1)


def test_a_note_is_labelled_as_no_run(page):
    cell(page, "desktop on claude").click()
    for text in ("unverified", "manual note, not a run", "To check: Open the app."):
        expect(page.locator("#detail")).to_contain_text(text)


def test_hostile_text_stays_text(page):
    cell(page, "hostile on grok").click()
    shown = HOSTILE.replace("\ud83d", "\ufffd")
    assert page.locator("#detail h2").text_content() == shown
    assert page.locator("#detail pre").first.text_content() == shown
    assert page.title() == "Tested versions"


def test_the_theme_follows_the_system_and_can_be_switched(page):
    light, dark = "rgb(247, 246, 242)", "rgb(18, 20, 23)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    cell(page, "Switch theme").click()
    expect(page.locator("body")).to_have_css("background-color", light)
