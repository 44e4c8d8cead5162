"""Each parser of ours, given generated input, reads it or names the problem. None crashes or writes."""

import codecs
import json
import math
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.actions import run_inspection, store_state
from tests.support.every_kind import OUTSIDES
from tests.support.kinds import CHAIN, Mnemon
from tests.support.node_kinds import entity, entry
from tests.support.rounds import examples
from tests.support.stores import contents
from webapp.decay import sentences, times
from webapp.errors import InvalidSettings, SettingsError
from webapp.experts.extraction import extract
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import search
from webapp.governance.workspace import Workspace
from webapp.mcp import tools
from webapp.settings import FIELDS, SettingsFile
from webapp.stores.times import parse_time

texts = st.text(st.characters(), max_size=30)
odd_numbers = st.sampled_from(["1e999", "nan", "-0", "9" * 5000, "١٢", "1_0", "0x10", "2²", "1,5,", "6 h"])
typed = texts | odd_numbers | st.from_regex(r"[ \"']?-?[0-9,. ]{1,12}(ms|h|d| days)?[ \"']?", fullmatch=True)
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | typed | st.datetimes().map(datetime.isoformat)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
saved_as = st.builds(
    lambda encoding, newline, padding: lambda text: (text + padding).replace("\n", newline).encode(encoding),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n", " \n\n"]),
)


@examples(150, 5000)
@given(st.sampled_from(list(FIELDS)), typed)
def test_a_typed_setting_is_refused_or_reads_back_the_same(tmp_path, name, text):
    file = SettingsFile(tmp_path / "settings.toml")
    file.path.unlink(missing_ok=True)
    try:
        expected = file.preview({name: text})
    except InvalidSettings as invalid:
        assert list(invalid.messages) == [name]  # noqa: PT017
    else:
        assert file.save({name: text}) == expected
        assert math.isfinite(expected.threshold)


@examples(100, 5000)
@given(
    st.binary(max_size=60)
    | st.builds(lambda n, v: f"{n} = {v}".encode("utf-8", "replace"), st.sampled_from(list(FIELDS)), typed)
)
def test_any_settings_file_loads_or_is_named(tmp_path, raw):
    file = SettingsFile(tmp_path / "settings.toml")
    file.path.write_bytes(raw)
    try:
        assert 1 <= file.load().limit <= 100_000
    except SettingsError as error:
        assert "settings.toml" in str(error)  # noqa: PT017


@examples(200, 5000)
@given(st.datetimes(datetime(1980, 1, 1), datetime(2200, 1, 1)), st.integers(-47, 56), st.sampled_from("T "))  # noqa: DTZ001
def test_both_time_parsers_read_any_offset(naive, quarters, separator):
    moment = naive.replace(tzinfo=UTC)
    spelled = moment.astimezone(timezone(timedelta(minutes=15 * quarters))).isoformat(separator)
    assert parse_time(spelled) == times.parse(spelled.replace("+00:00", "Z")) == moment


turns = st.lists(
    texts | st.sampled_from(["I use ", "Я не люблю ", "我住在", " 3.12", ". ", "my name is ", "\n"])
).map("".join)


@examples(200, 5000)
@given(turns)
def test_splitting_a_turn_keeps_every_letter_in_order(turn):
    def letters(text):
        return [char for char in text if char.isalpha()]

    assert letters("".join(sentences.split(turn))) == letters(turn)


@examples(200, 5000)
@given(turns)
def test_a_plain_fact_is_learned_whatever_follows_it(turn):
    facts = [fact.text for fact in extract(f"I live in Leeds. The weather is fine today.\n{turn}")]
    assert facts[0] == "Lives in Leeds."
    assert all(map(str.strip, facts))


@pytest.mark.parametrize("kind", [kind for kind, outside in OUTSIDES.items() if outside.is_text])
def test_a_store_as_people_save_it_reads_like_a_clean_one(tmp_path, kind):
    store = OUTSIDES[kind](tmp_path).fill(CHAIN | {"z": "Порт 网关 café 🙂"})
    clean, expected = store.path.read_text("utf-8"), store_state(Workspace("test")).snapshot.memories

    @examples(18, 50)
    @given(saved_as)
    def check(save):
        store.path.write_bytes(save(clean))
        assert store_state(Workspace("test")).snapshot.memories == expected

    check()


def survives(store):
    """It is inspected and listed, or reported with its path, and stays as it is. True if it was read."""
    workspace, before = Workspace("test"), contents(store.folder)
    summary, *siblings = run_inspection(workspace, detector="basic").stores
    assert [each.key for each in (summary, *siblings)] == [store.key, *store.empty_siblings]
    if summary.error:
        assert store.path.parent.name in summary.error
    else:
        assert len(search.search(read_stores(workspace))[:]) == sum(summary.tiers.values())
    assert contents(store.folder) == before
    return not summary.error


@pytest.mark.parametrize("kind", ["context-decay", "mome"])
def test_a_record_with_any_value_in_any_field(tmp_path, kind):
    store = OUTSIDES[kind](tmp_path).fill(CHAIN)
    assert survives(store)
    records = store.load(store.path)
    clean = store.path.read_text("utf-8")
    decisions = st.fixed_dictionaries(
        {},
        optional=dict.fromkeys(("version", "peer", "protected"), values)
        | {
            "marks": st.lists(
                st.fixed_dictionaries(
                    {"new": st.just(store["b"]) | values, "at": values, "by": values, "texts": values}
                ),
                max_size=2,
            )
        },
    )

    @examples(40, 2000)
    @given(
        st.tuples(st.sampled_from(list(records[0])), values)
        | st.tuples(st.just("mnemon_gc"), decisions | values)
    )
    def check(change):
        document = json.loads(clean)
        (document["memories"] if kind == "context-decay" else document)[0].update([change])
        store.path.write_text(json.dumps(document))
        survives(store)

    check()


@pytest.mark.parametrize("kind", ["dsh", "mcp-memory"])
def test_an_entry_or_entity_with_any_value_in_any_field(tmp_path, kind):
    store = OUTSIDES[kind](tmp_path)
    clean = entry("Kim lives in Porto.", branches=["main"]) if kind == "dsh" else entity("Kim", "Drinks tea")

    @examples(30, 2000)
    @given(st.sampled_from(list(clean)), values)
    def check(field, value):
        item = clean | {field: value}
        store.path.write_text(json.dumps({"version": 1, "entries": [item]} if kind == "dsh" else item))
        survives(store)

    check()


def test_a_mnemon_row_with_any_value_in_any_column(tmp_path):
    store = Mnemon(tmp_path).fill(CHAIN)
    columns = ["content", "created_at", "last_accessed_at", "importance", "access_count", "tags", "category"]
    cells = (
        st.integers(-(2**63), 2**63 - 1)
        | st.floats(allow_nan=False)
        | st.binary(max_size=8)
        | st.text()
        | odd_numbers
    )

    @examples(40, 2000)
    @given(st.sampled_from(columns), cells, cells)
    def check(column, cell, metadata):
        store.db.sql(f"UPDATE insights SET {column} = ? WHERE id = ?", cell, store["a"])
        store.db.sql("UPDATE edges SET metadata = ?, edge_type = 'supersedes'", metadata)
        assert survives(store)

    check()


@pytest.mark.parametrize("kind", OUTSIDES)
def test_a_store_that_is_cut_or_scribbled_on(tmp_path, kind):
    store = OUTSIDES[kind](tmp_path).fill(CHAIN)
    assert survives(store)
    clean = store.path.read_bytes()

    @examples(20, 1000)
    @given(st.integers(0, len(clean)), st.binary(max_size=8) | st.just(codecs.BOM_UTF16), st.booleans())
    def check(at, scribble, is_cut):
        store.path.write_bytes(clean[:at] + scribble + (b"" if is_cut else clean[at + len(scribble) :]))
        survives(store)

    check()


@examples(100, 3000)
@given(st.data())
def test_a_tool_answers_any_arguments(workspace, chain, data):
    tool = tools.TOOLS[data.draw(st.sampled_from([name for name in tools.TOOLS if "inspect" not in name]))]
    plausible = st.sampled_from(["a", "b", ["a"], "default", "identity"])
    arguments = data.draw(
        st.fixed_dictionaries({}, optional=dict.fromkeys(tool.parameters["properties"], plausible | values))
    )
    assert json.loads(json.dumps(tools.call(workspace, tool.name, arguments)))
    assert len(chain.live) == 4
