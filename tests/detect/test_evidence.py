"""What is and is not a claim, for both detectors."""

import pytest

from tests.support.detection import SECOND, links, verdicts
from tests.support.stores import HARD_CASES, HARD_CASES_2
from webapp.detect.job import UnsavedCache


@pytest.mark.parametrize("case", HARD_CASES + HARD_CASES_2, ids=lambda case: case["new"][:50])
def test_a_hard_case_gets_no_false_claim_and_no_unsafe_suggestion(find, case):
    allowed = {"duplicate"} if case["kind"] == "duplicate" else set()
    if case["superseded"]:
        allowed = {"partial", "conflict"} | (set() if case.get("partial") else {"superseded"})
    for finding in find(case["old"], case["new"]):
        assert finding.verdict in allowed
        assert finding.stale.strip()
        assert finding.evidence.strip()
        assert finding.stale in case["old"]
        assert finding.evidence in case["new"]
        assert finding.stale not in finding.loses


@pytest.mark.parametrize(("cases", "least"), [(HARD_CASES, 0.9), (HARD_CASES_2, 0.85)], ids=["1", "2"])
def test_the_models_find_most_hard_cases(find_with_models, cases, least):
    found = [verdicts(find_with_models(c["old"], c["new"])) for c in cases if c["superseded"]]
    assert sum(each in (["superseded"], ["partial"]) for each in found) >= least * len(found)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The public API allows 100 requests.", "The admin API allows 30 requests."),
        ("Ticket 41 is due in 3 days.", "Ticket 42 is due in 5 days."),
        ("Spent $12 on lunch.", "Spent $15 on lunch."),
        ("The pool has 10 connections.", "Should the pool have 20 connections?"),
        ("I live in Lisbon.", "My brother moved to Porto."),
        ("User orders coffee from Kenya.", "Coffee from Kenya now takes a week to arrive."),
        ("User gets parts from Acme.", "User now gets parts from Acme by courier."),
        ("## Staging\n- The port is 8080", "## Production\n- The port is 9090"),
        ("billing: The pool size is 10", "search: The pool size is 20"),
        ("To do: gas check at 18 Mill Lane", "To do: gas check at 22 Mill Lane"),
        ("Job store: src/jobs/store.py", "Deck store: src/decks/store.py"),
        ("Never rebase during a review.", "Merge instead of rebasing, as review anchors live on commits."),
        ("Sign every git commit with GPG.", "Always commit through the helper, not raw git commit."),
        ("`pytest tests/api` -> 12 passed", "`pytest tests/api` -> 14 passed"),
        ("2026-04-10: Updated survey.md to v0.4", "2026-04-12: Updated survey.md to v0.5"),
        ("Nightly run (2026-04-10):\n- Open issues: 3", "Nightly run (2026-04-11):\n- Open issues: 5"),
        ("每日任务执行记录:\n- README 更新: 徽章 142", "每日任务执行记录:\n- README 更新: 徽章 158"),
        ("User has a daughter named Emma.", "User has a daughter named Lily."),
        ("The container exposes port 80.", "The container exposes port 443."),
        ("Standup is at 9:30.", "Standup is at 11:00 on Fridays."),
        ("The deploy window is 14:00.", "The deploy window is 16:00 today only."),
        ("User drinks coffee.", "User no longer drinks coffee after 3pm."),
        ("Force-push is allowed.", "Force-push is not allowed on main."),
        ("Use pytest for tests.", "In the legacy/ folder, use unittest instead of pytest."),
        ("- [ ] Write tests for the login page", "- [x] Write tests for the signup page"),
        ("Taxi to Heathrow, £71.00, filed under travel.", "Taxi to Heathrow, £68.50, filed under travel."),
        ("报销打车费 86 元，发票已提交。", "报销打车费 54 元，发票已提交。"),
        ("The bastion allows SSH from 10.8.0.0/24", "The bastion allows SSH from 10.9.0.0/24"),
        ("Cron on web: 0 * * * * /opt/jobs/sync.sh", "Cron on web: 30 3 * * * /opt/jobs/purge.sh"),
        ("2026-01-19: Still to do: refund for order 5521.", "2026-01-26: Refunded order 5570."),
        ("Need to add a citations field to the message type.", "Events need a citations field added too."),
    ],
)
def test_look_alikes_give_no_finding(find, old, new):
    assert find(old, new) == []


@pytest.mark.parametrize(
    "template",
    ["The allowlist includes 10.0.4.{}.", "The proxy forwards to port 80{}.", "Disk usage is {}%."],
)
def test_a_recurring_template_is_a_list_or_a_log(find, template):
    assert find(*map(template.format, range(10, 22))) == []


def test_claims_are_withdrawn_once_their_template_turns_out_to_recur(find):
    texts, cache = [f"The pool size is {n}." for n in range(10, 22)], UnsavedCache()
    assert links(find(*texts[:3], cache=cache)) == [(0, 1), (1, 2)]
    assert find(*texts, cache=cache) == []


def test_an_announced_change_is_found_even_in_a_recurring_template(find):
    texts = [f"The pool size is {n}." for n in range(10, 16)]
    assert (5, 6) in links(find(*texts, "The pool size was raised from 15 to 40."))


def test_entries_written_together_are_only_a_conflict_unless_they_tell_of_a_change(find):
    old = "The pool size is 10."
    assert verdicts(find(old, "The pool size is 20.", apart=SECOND)) == ["conflict"]
    assert verdicts(find(old, "The pool size is now 20.", apart=SECOND)) == ["superseded"]


@pytest.mark.parametrize(
    ("old", "new", "stale", "evidence"),
    [
        (
            "## Next steps\n- Move the invoice parser to `lib/parsing`\n- Ask Ida about the logo",
            "2026-03-02:\n- Moved the invoice parser to `lib/parsing/`.\n- Lunch was late.",
            "Move the invoice parser to `lib/parsing`",
            "Moved the invoice parser to `lib/parsing/`",
        ),
        (
            "Review:\n- N+1 bug in the seat picker\n- The currency is hardcoded",
            "`SeatPickerModal.tsx` had N+1 requests, fixed in the batch change.",
            "N+1 bug in the seat picker",
            "`SeatPickerModal.tsx` had N+1 requests",
        ),
        (
            "Gaps:\n- the ferry `KIND` enum does not include `hydrofoil`\n- the logo is blurry",
            "The ferry `KIND` enum now accepts `hydrofoil`.",
            "the ferry `KIND` enum does not include `hydrofoil`",
            "The ferry `KIND` enum now accepts `hydrofoil`",
        ),
        (
            "Tests are slow. Set `APP_ENV` before you run them.",
            "Renamed `APP_ENV` to `TIDE_ENV` everywhere.",
            "Set `APP_ENV` before you run them",
            "`APP_ENV` to `TIDE_ENV`",
        ),
        (
            "| Service | Port |\n|---|---|\n| api | 8080 |\n| web | 3000 |",
            "| Service | Port |\n|---|---|\n| api | 9090 |",
            "api | 8080",
            "api | 9090",
        ),
    ],
)
def test_one_statement_of_a_note_is_outdated(find, old, new, stale, evidence):
    (finding,) = find(old, new)
    assert (finding.verdict, finding.stale, finding.evidence) == ("partial", stale, evidence)
    assert finding.loses
    assert stale not in finding.loses


def test_a_change_that_fits_one_memory_exactly_does_not_outdate_its_neighbour(find):
    texts = (
        "billing listens on port 8080",
        "billing exposes metrics on port 9102",
        "billing now listens on port 8443",
    )
    assert links(find(*texts)) == [(0, 2)]


def test_a_change_that_may_be_about_something_else_is_never_suggested(find):
    found = find("billing-api exposes metrics on port 9102", "billing-api moved to port 8443")
    assert verdicts(found) in ([], ["conflict"])


def test_a_ticked_box_closes_its_item(find):
    assert verdicts(find("- [ ] Set up CI", "- [x] Set up CI")) == ["superseded"]


def test_a_heading_is_the_subject_of_what_stands_under_it(find):
    (finding,) = find(
        "## Billing service\nTimeout is 30 seconds.", "Billing service timeout is now 60 seconds."
    )
    assert (finding.verdict, finding.stale) == ("superseded", "Timeout is 30 seconds")


def test_an_account_of_the_past_keeps_the_old_name(find):
    assert find("I exported `APP_ENV` and the build crashed.", "Renamed `APP_ENV` to `TIDE_ENV`.") == []
