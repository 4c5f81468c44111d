"""The page in a stock Firefox, driven over WebDriver BiDi."""

import asyncio
import itertools
import subprocess

import aiohttp

from clivet.environment import base_environment
from tests.reports.pages import needs, program, write_page

FIREFOX = program("firefox-esr", "firefox")
VISIT = """(async () => {
    const one = (selector) => document.querySelector(selector);
    const moved = () => new Promise((done) => addEventListener("hashchange", done, { once: true }));
    one("[name=q]").value = "stopping";
    one("[name=q]").dispatchEvent(new Event("input", { bubbles: true }));
    const seen = [one("#count").textContent];
    one("td .fails").click();
    seen.push(one("#detail[open] .top p").textContent);
    history.back();
    await moved();
    seen.push(one("#detail").open, document.activeElement.ariaCurrent);
    one("[data-page=compare]").click();
    await moved();
    return [...seen, one("#verdicts p").textContent].join(" | ");
})()"""


async def visit(server, address):
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{server}/session") as socket:
        numbers = itertools.count()

        async def call(method, **params):
            await socket.send_json({"id": next(numbers), "method": method, "params": params})
            reply = await socket.receive_json(timeout=600)
            assert reply["type"] == "success", reply
            return reply["result"]

        await call("session.new", capabilities={})
        context = (await call("browsingContext.getTree"))["contexts"][0]["context"]
        await call("browsingContext.navigate", context=context, url=address, wait="complete")
        target = {"context": context}
        return await call("script.evaluate", expression=VISIT, target=target, awaitPromise=True)


@needs(FIREFOX, "Firefox")
def test_search_a_cell_history_and_a_comparison(tmp_path):
    address = write_page(tmp_path / "evidence")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);', "utf-8")
    with subprocess.Popen(
        [FIREFOX, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"],
        env=base_environment(tmp_path),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as firefox:
        try:
            server = next(line for line in firefox.stderr if "ws://" in line).split()[-1]
            done = asyncio.run(visit(server, address))
        finally:
            firefox.terminate()
    assert done.get("result", done).get("value") == (
        "1 of 8 claims | fails on codex 0.39.0 broke in 0.39.0 | false | true"
        " | 1 of 3 verdicts changed."
    ), done
