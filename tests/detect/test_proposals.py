"""The text on which the editor opens."""

from dataclasses import replace

import pytest

from webapp.detect import proposals
from webapp.domain import Finding, Flag, Memory, Verdict


def spans(marked):
    """The text without its ‹ and ›, and the spans between them."""
    text, found = "", []
    for piece in marked.replace("›", "‹").split("‹"):
        found.append((len(text), len(text) + len(piece)))
        text += piece
    return text, tuple(found[1::2])


def finding(old, new, stale=None):
    (old, old_spans), (new, new_spans) = spans(old), spans(new)
    stale, evidence = stale or old[slice(*old_spans[0])], new[new_spans[0][0] : new_spans[-1][1]]
    pair = Memory("old", old), Memory("new", new)
    return Finding(*pair, Verdict.PARTIAL, 0.9, "", old_spans, new_spans, stale=stale, evidence=evidence)


@pytest.mark.parametrize(
    ("old", "new", "stale", "proposed"),
    [
        ("Port ‹80›. Use pnpm.", "The port is now ‹90›.", "Port 80", "Port 90. Use pnpm."),
        ("超时是 ‹30› 秒，别重试。", "超时是 ‹10› 秒", "超时是 30 秒", "超时是 10 秒，别重试。"),
        (
            "Run `tool ‹--all›`. Unlike --all-in, --all is slow.",
            "Renamed ‹--all› to ‹--each›.",
            "Run `tool --all`",
            "Run `tool --each`. Unlike --all-in, --each is slow.",
        ),
    ],
)
def test_a_changed_value_or_name_is_replaced(old, new, stale, proposed):
    assert proposals.for_finding(finding(old, new, stale)) == proposed


@pytest.mark.parametrize(
    ("old", "proposed"),
    [
        ("‹The export is broken› (a timeout, we think). Use curl.", "Use curl."),
        ("Use curl. ‹The export is broken›. Ask Ben.", "Use curl. Ask Ben."),
        ("Ann runs the shop and ‹keeps three goats›.", "Ann runs the shop."),
        ("‹Ann keeps goats›; the shop opens at nine.", "The shop opens at nine."),
        ("Gaps:\n- no tests\n- ‹the picker is slow›\n- no docs", "Gaps:\n- no tests\n- no docs"),
        ("- risk: high\n- next step: ‹split the module›", "- risk: high"),
        ("- ‹C is not allowed›, which blocks\n  drivers\n- see a.md", "- see a.md"),
        ("One.\r\n\r\n**‹The export is broken›.**\r\n\r\nTwo.", "One.\r\n\r\nTwo."),
        ("今天在收拾行李，‹明天要去拔牙›。", "今天在收拾行李。"),
        ("Сервер в Риге, а ‹бэкапы пока не настроены›.", "Сервер в Риге."),
        ("‹Ann writes in Vim› with a dark blue theme.", "It is done with a dark blue theme."),
        ("Blockers: ‹the tests are missing›", "Blockers: It is done"),
    ],
)
def test_other_outdated_words_go_with_their_punctuation(old, proposed):
    assert proposals.for_finding(finding(old, "‹It is done›, at last.")) == proposed


@pytest.mark.parametrize(
    ("kind", "marked", "proposed", "is_all"),
    [
        ("status", "‹TODO: paint it.› The shed is red.", "The shed is red.", False),
        ("status", "## Next\n- [ ] ‹paint›\n- [ ] ‹sweep›", None, True),
        ("dead-path", "The script is ‹~/a.sh›.", None, False),
        ("secret", "DB_PASSWORD=‹tulip›, for the NAS", "DB_PASSWORD=[removed], for the NAS", False),
    ],
)
def test_a_flag(kind, marked, proposed, is_all):
    text, flagged = spans(marked)
    flag = Flag(Memory("m", text), kind, "", spans=flagged)
    assert (proposals.for_flag(flag), proposals.leaves_nothing(flag)) == (proposed or text, is_all)


def test_a_merge_adds_only_what_is_neither_repeated_nor_outdated():
    found = finding("‹The port is 80›. Use pnpm. Ask Ben first.", "‹The port is 90›. Use pnpm.")
    assert proposals.for_merge(found.new, found.old, found) == "The port is 90. Use pnpm. Ask Ben first."


def test_a_merge_keeps_a_renamed_statement_under_its_new_name():
    found = finding("Check it with `tool ‹--all›` first.", "Renamed ‹--all› to ‹--each›.", "`tool --all`")
    assert proposals.for_merge(found.new, found.old, found).endswith("Check it with `tool --each` first.")


@pytest.mark.parametrize(
    ("old", "loses"),
    [
        (
            "‹The tests need the root folder› (the importer uses relative paths)",
            "the importer uses relative paths",
        ),
        ("Kettle.boil(), ‹the tests need the root folder›", "Kettle.boil"),
    ],
)
def test_nothing_is_proposed_that_drops_a_true_clause_or_leaves_a_scrap(old, loses):
    found = replace(finding(old, "‹The tests now run from any folder›."), loses=loses)
    assert proposals.for_finding(found) == found.old.text
