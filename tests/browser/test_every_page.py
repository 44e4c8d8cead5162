"""Every page with long, Chinese and hostile text, in both themes and on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.actions import correct, mark, purge_now, retire, run_inspection
from tests.support.deep import claim, report
from tests.support.kinds import CHAIN, ContextDecay, Hermes, Mome
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import review

PAGES = (
    *(
        "/",
        "/review",
        "/review/flags",
        "/review/marked",
        "/review/kept",
        "/memories",
        "/memories/detail?store=mnemon:default&id=m3",
    ),
    *("/reports", "/reports/1", "/insights", "/insights/experts", "/trash", "/trash/forgotten", "/trash/log"),
    "/trash/texts",
    "/settings",
)
DIALOGS = (
    ("/review", "Purge marked"),
    ("/review", "Deep inspection"),
    ("/review/flags", "Correct"),
    ("/review/marked", "Lift"),
    ("/trash", "Erase"),
)
MARKDOWN = (
    "## Hosts\n| Name | Port | Owner | Notes | Region |\n|-|-|-|-|-|\n| `a` | 1 | Olga | [x](y) | north |\n\n"
    f"1. **Run** it:\n   ```sh\n   {'w' * 200}\n   ```\n> Quoted.\n\n{'More words. ' * 60}"
)
NARROWEST_TABLE = 1141  # Below this width, a table's rows are stacked.


CONTROLS = ("a", "button", "summary", "select", "input", "article")


def low_contrast_under_the_pointer(page):
    """Hovers over and focuses one control of each look at once, as the browser's own tools do."""
    page.evaluate(
        """(controls) => {
            const look = (it) => [it.tagName, it.className, it.parentElement.className, it.ariaCurrent];
            const shown = all(controls).filter((it) => it.checkVisibility() && !it.disabled);
            const kinds = new Map(shown.map((it) => [look(it).join(), it]));
            for (const it of kinds.values()) it.dataset.tried = "";
        }""",
        ", ".join(CONTROLS),
    )
    tools = page.context.new_cdp_session(page)
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    tools.send("CSS.enable")
    for node in tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": "[data-tried]"})["nodeIds"]:
        states = ["hover", "focus", "focus-visible", "focus-within"]
        tools.send("CSS.forcePseudoState", {"nodeId": node, "forcedPseudoClasses": states})
    result = page.evaluate("axe.run('[data-tried]', {runOnly: ['color-contrast']})")
    tools.detach()
    # axe leaves text in the colour of its background to a person to judge.
    unsure = (node for found in result["incomplete"] for node in found["nodes"] if "equalRatio" in str(node))
    return [node["html"][:150] for node in (*unsure, *(n for f in result["violations"] for n in f["nodes"]))]


def too_wide(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    for path in PAGES:
        page.goto(path)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            yield path, f"is wider than {width}"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 360)])
def test_it_fits_and_axe_finds_nothing(visit, workspace, db, tmp_path, model, theme, width):
    for port in range(6):
        db.add(f"m{port}", f"<script>alert(1)</script> {'W' * 300} 服务端口是 {port}" + "\n很长的笔记。" * 30)
    db.add("key", f"The password is zq7Tulip42. {'W' * 300}", importance=5)
    db.add("gone", f"{MARKDOWN}\n{'W' * 300}", importance=5)
    db.add("fixed", "W" * 300)
    for kind in (ContextDecay, Mome, Hermes):
        kind(tmp_path).fill(CHAIN)
    run_inspection(workspace)
    mark(workspace, "m0", "m1")
    mark(workspace, "m1", "m2")
    purge_now(workspace, "m0")
    retire(workspace, "gone")
    correct(workspace, "fixed", f"<script>alert(1)</script> {'M' * 300}")
    decide.dismiss(workspace, [review.find_pair(read_stores(workspace), "m4", "m5")])
    hostile = {"reason": f"<script>alert(1)</script> {'W' * 200}", "correction": "W" * 300}
    finding = claim(oldId="m3", newId="m5", stale="服务端口是 3", evidence="服务端口是 5", **hostile)
    flag = {"id": "m3", "kind": "junk", **hostile}
    assert report(workspace, finding, flags=[flag], store="default")["accepted"] == ["m3", "m3"]
    page, axe, faults = visit(), Axe(), []
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=theme)

    def check(name):
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((name, "is too wide"))
        for found in axe.run(page).response["violations"]:
            faults.append((name, found["id"], found["nodes"][0]["html"][:150]))
        faults.extend((name, "under the pointer", html) for html in low_contrast_under_the_pointer(page))

    for path in PAGES:
        page.goto(path, wait_until="networkidle" if path == "/settings" else "load")
        check(path)
    for path, button in DIALOGS:
        page.goto(path)
        page.get_by_role("button", name=button).first.click()
        expect(page.get_by_role("dialog")).to_be_visible()
        check(button)
    faults += too_wide(page, NARROWEST_TABLE)
    assert not faults, "\n".join(map(str, faults))
