import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from clivet_reports.render import render
from clivet_reports.report import build
from tests.reports.made import HOSTILE, record, result
from tests.reports.pages import SPACED, needs, program, write_page

CHROMIUM = program("chromium", "chromium-browser")
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
OLD_CELL = "#steer/dispatch/codex/0.1.0/scripted/linux-x64"
pytestmark = needs(CHROMIUM, "chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_page()


@pytest.fixture
def page(tab, address):
    faults, fetched = [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: fetched.add(request.url.partition("#")[0]),
    }
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == [] and fetched == {address}


def cell(page, text):
    return page.get_by_role("button", name=text)


def field(page, name):
    return page.locator(f"#controls [name={name}]")


def ids(page):
    return page.locator("#content tbody small > code")


def test_the_setting_with_most_evidence_opens_and_its_cards_add_up(page):
    expect(field(page, "setting")).to_have_value("scripted · linux-x64")
    card = page.locator("article:visible", has_text="grok")
    expect(card.locator(".tally span")).to_have_text(
        ["✓ 1 holds", "✗ 1 fails", "! 1 error", "· 1 not run"]
    )
    expect(cell(page, "on grok 1.0.0")).to_have_count(4)
    green, whole = (card.locator(each).bounding_box()["width"] for each in (".bar .holds", ".bar"))
    assert green / whole == pytest.approx(0.25, abs=0.02)


def test_only_trouble_is_red(page):
    expect(cell(page, "stop on codex 0.39.0 via dispatch: fails, broke in 0.39.0")).to_have_text(
        "✗"
    )
    expect(cell(page, "belief on codex 0.39.0")).to_have_text("○")
    expect(page.locator("#matrix")).to_contain_text("no longer since codex 0.38.0")
    field(page, "outcome").select_option("trouble")
    expect(ids(page)).to_have_text(["hostile", "stop"])


def test_a_note_and_a_test_without_a_control_say_so(page):
    expect(page.locator("tr", has_text="mine").locator(".tag")).to_have_text(
        ["via command", "no control"]
    )
    note = cell(page, "desktop on claude")
    expect(note).to_have_text("not a run: holds on 2.0.0")
    expect(note).not_to_have_class(re.compile("mark"))
    note.click()
    page.reload()
    for text in ("manual note, not a run", "Rests on: Opened the app."):
        expect(page.locator("#detail")).to_contain_text(text)


def test_evidence_is_shown_as_the_text_that_it_was(page):
    cell(page, "hostile on grok").click()
    shown = HOSTILE.replace("\ud83d", "\ufffd")
    assert page.locator("#detail h2").text_content() == shown
    assert page.locator("#detail pre").first.text_content() == shown
    for spaced in (page.locator("#detail li p").first, page.locator("#detail pre").nth(1)):
        assert spaced.inner_text() == SPACED.replace("\r", "")
        expect(spaced.locator(".unseen")).to_have_attribute("data-name", "CR")
    assert page.title() == "Tested versions"


def test_the_command_of_a_live_cell_repeats_it(page):
    expect(cell(page, "flaky")).to_have_count(0)
    field(page, "setting").select_option("live (proxy endpoint) · linux-x64")
    cell(page, "flaky, 2 of 3").click()
    page.reload()
    expect(page.locator("#command")).to_have_text(
        "clivet run scenarios/steer.yaml --via dispatch --live --endpoint URL --label proxy"
        " --cli codex@0.39.0 --repeat 3"
    )


def test_search_finds_word_forms_clis_and_versions(page):
    for words, found in {
        "Steering": ["steer"],
        "stopped": ["stop"],
        "Claude Code": ["desktop"],
        "grok hostile": ["hostile"],
        "codex@0.1": ["belief", "steer", "stop"],
    }.items():
        field(page, "q").fill(words)
        expect(ids(page)).to_have_text(found)
    expect(page.locator("thead tr").nth(1)).to_have_text("0.1.0")


def test_filters_and_pages_of_versions_are_in_the_address(page):
    field(page, "q").press_sequentially("steer")
    field(page, "cli").select_option("codex")
    cell(page, "Older codex versions").click()
    expect(cell(page, "Older codex versions")).to_be_focused()
    before, link = page.locator("#matrix").inner_text(), page.url
    assert "0.24.0" in before and "0.39.0" not in before
    page.goto("about:blank")
    page.goto(link)
    assert page.locator("#matrix").inner_text() == before
    expect(field(page, "q")).to_have_value("steer")
    field(page, "changed").check()
    expect(page.locator("td button")).to_have_text(["○", "✓"])


def test_back_closes_a_cell_and_forward_brings_the_controls_along(page, address):
    field(page, "q").press_sequentially("stop")
    chosen = cell(page, "stop on codex 0.38.0")
    chosen.click()
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    expect(chosen).to_be_focused()
    page.go_back()
    assert page.url == address
    expect(field(page, "q")).to_have_value("")
    page.go_back()
    page.go_forward()
    page.go_forward()
    expect(field(page, "q")).to_have_value("stop")
    expect(ids(page)).to_have_text(["stop"])
    page.go_forward()
    expect(page.locator("#detail")).to_contain_text("on codex 0.38.0")


def test_a_linked_cell_is_in_view_and_marked_once_it_is_closed(page, address):
    page.goto("about:blank")
    page.goto(address + OLD_CELL)
    cell(page, "Close").click()
    chosen = cell(page, "steer on codex 0.1.0")
    expect(chosen).to_be_in_viewport(ratio=1)
    expect(chosen).to_have_attribute("aria-current", "true")
    expect(chosen).to_be_focused()


def test_a_long_matrix_fills_in_around_its_linked_cell(tab, tmp_path):
    results = [result(f"c{n:03}", topic=f"t{n // 40}") for n in range(100)]
    path = tmp_path / "long.html"
    path.write_text(render("report.html", report=build([record("1.0.0", *results)])), "utf-8")
    tab.goto(f"{path.as_uri()}#?at=c045/dispatch/codex/1.0.0/scripted/linux-x64")
    expect(ids(tab)).to_have_text([each.id for each in results])
    expect(tab.locator("tbody")).to_have_count(3)
    expect(cell(tab, "c045 on codex")).to_be_in_viewport()


def test_an_address_that_names_nothing_here_shows_the_plain_view(page, address):
    page.goto(f"{address}#steer/dispatch/constructor/%/scripted/linux-x64?cli=x&page=y&at=%22")
    expect(page.locator("#count")).to_have_text("8 of 8 claims")
    expect(page.locator("#detail")).to_be_hidden()


def test_an_outcome_stands_out_and_is_counted(page):
    field(page, "outcome").select_option("expected")
    expect(page.locator("#count")).to_have_text("5 cells in 2 of 8 claims")
    expect(page.locator("td .match")).to_have_text(["○"] * 5)
    expect(page.locator("td .other")).to_have_text(["✓"] * 5)


def test_any_two_versions_can_be_compared_and_each_release_has_its_changes(page):
    page.get_by_role("link", name="Releases").click()
    newest = page.locator("#releases ol > li").first
    for text in ("1 verdict changed since 0.38.0", "1 likely breakage", "broke in 0.39.0"):
        expect(newest).to_contain_text(text)
    expect(page.locator("#releases")).to_contain_text("could not be compared with that of 0.36.0")
    newest.get_by_role("link", name="codex 0.39.0").click()
    expect(ids(page)).to_have_text(["stop"])
    expect(page.locator("#findings li p:visible")).to_have_text(["Brief", "Lost"])
    field(page, "from").select_option("0.37.0")
    expect(page.locator("#findings li p")).to_have_text(["Lost"])
    expect(page.locator("#findings")).to_contain_text("1 finding from 0.37.0 to 0.39.0")
    field(page, "from").select_option("0.1.0")
    expect(page.locator("#findings")).to_contain_text("clivet diff codex 0.1.0 0.39.0")
    page.reload()
    expect(ids(page)).to_have_text(["stop", "belief", "steer"])
    expect(page.locator("#verdicts")).to_contain_text("3 of 3 verdicts changed")
    cell(page, "stop on codex 0.39.0").click()
    page.get_by_role("link", name="What the words mean").click()
    expect(page.locator("#glossary")).to_contain_text("small sabotage")
    expect(page.get_by_role("link", name="Glossary")).to_be_focused()


def test_the_keyboard_reaches_a_cell_its_evidence_and_back(page):
    for key in ["/", *"steer", *["Tab"] * 6, "End", "ArrowLeft"]:
        page.keyboard.press(key)
    chosen = cell(page, "steer on codex 0.38.0 via dispatch: holds")
    expect(chosen).to_be_focused()
    page.keyboard.press("Enter")
    for text in ("spawn child", "acted passed", "tool_call touch", "without steer", "by 0.3.0"):
        expect(page.locator("#detail")).to_contain_text(text)
    page.keyboard.press("/")
    expect(cell(page, "Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(chosen).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_be_visible()


def test_nothing_moves_under_the_reader(page):
    shifts = """new Promise(done => {
        const observer = new PerformanceObserver(() => {});
        observer.observe({ type: "layout-shift", buffered: true });
        done(observer.takeRecords().map(shift => shift.value));
    })"""
    chosen = cell(page, "belief on codex 0.39.0")
    chosen.scroll_into_view_if_needed()
    assert page.evaluate(shifts) == []
    before = chosen.bounding_box()
    chosen.click()
    assert page.locator("[data-place][aria-current]").bounding_box() == before
    page.keyboard.press("Escape")
    field(page, "q").focus()
    before = field(page, "q").bounding_box()
    page.keyboard.type("no such claim")
    expect(page.locator("#none")).to_be_visible()
    assert field(page, "q").bounding_box() == before


def test_the_theme_follows_the_system_and_can_be_switched(page):
    light, dark = "rgb(247, 246, 242)", "rgb(18, 20, 23)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    cell(page, "Switch theme").click()
    expect(page.locator("body")).to_have_css("background-color", light)


@needs(AXE.exists(), "axe-core (npm install)")
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_axe_finds_nothing_and_nothing_is_wider_than_the_window(page, address, width, scheme):
    page.set_viewport_size({"width": width, "height": 720})
    page.emulate_media(color_scheme=scheme)
    page.reload()
    page.evaluate(AXE.read_text(encoding="utf-8"))
    pages = [f"#?page={name}" for name in ("compare&cli=codex", "releases&cli=codex", "glossary")]
    for view in ["#", "#?outcome=expected", OLD_CELL, *pages]:
        page.goto(address + view)
        page.evaluate("new Promise(requestAnimationFrame)")
        found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
        assert [(view, each["id"], each["nodes"][0]["failureSummary"]) for each in found] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view
