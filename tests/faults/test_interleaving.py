"""A person's actions and an agent's, in any order, against the safety rules."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.actions import (
    correct,
    lift,
    mark,
    plan,
    protect_ids,
    restore_batch,
    retire,
    run_inspection,
    store_state,
    targets,
)
from tests.support.every_kind import ONE_OF_EACH_WRITER, OUTSIDES, WRITTEN
from tests.support.rounds import examples
from tests.support.stores import contents, files_holding
from webapp.governance.actions import decide, erase, purge, restore
from webapp.governance.all_stores import read_stores
from webapp.governance.queries import held_texts, reports, review, trash
from webapp.governance.workspace import Workspace
from webapp.stores.mome import folder as mome_folder

picks = st.integers(0, 100)


class Interleaving(RuleBasedStateMachine):
    """The model knows memories by their texts, which are never repeated, since ids are."""

    def __init__(self, kind, home):
        super().__init__()
        self.home, self.environment = home, pytest.MonkeyPatch()
        for leftover in home.iterdir():
            shutil.rmtree(leftover)
        self.store, self.workspace = OUTSIDES[kind](home), Workspace("test")
        self.environment.setattr(mome_folder, "_RETRY_DELAY_SECONDS", 0)  # It waits at each stray byte.
        self.written = 0
        self.live, self.purged = set(), set()
        self.protected = set()
        self.marked = set()
        """Every pair of texts that a person ever marked, and has not taken back."""
        self.retired = set()
        self.recalls = Counter()
        self.shown = []
        self.abandoned = {}
        """The contents of each folder that a copy has left behind."""

    def fresh_text(self, more=""):
        self.written += 1
        return f"The port is {8000 + self.written}.{more}"

    def pick(self, number):
        return sorted(self.store.texts.items(), key=lambda item: item[1])[number % len(self.live)]

    @initialize()
    def begin(self):
        for _ in range(5):
            self.agent_adds()
        self.agent_adds_two_facts()
        for number in range(3):
            self.person_marks(number, number + 1)

    @rule()
    def agent_adds(self):
        self.live.add(text := self.fresh_text())
        self.store.add(text)

    @rule()
    def agent_adds_two_facts(self):
        self.live.add(
            text := self.fresh_text(
                f" Olga owns rack r{self.written}x. Its password is zq7pass{self.written}."
            )
        )
        self.store.add(text)

    @precondition(lambda self: len(self.live) > 2)
    @rule(which=picks, edits=st.booleans())
    def agent_edits_or_deletes(self, which, edits):
        memory_id, text = self.pick(which)
        self.live.remove(text)
        if edits:
            store_state(self.workspace)  # An edit shows only against an earlier read.
            self.live.add(edited := self.fresh_text())
            self.store.edit(memory_id, edited)
            self.recalls[edited] = self.recalls[text]
        else:
            self.store.delete(memory_id)

    @rule(which=picks)
    def agent_recalls(self, which):
        memory_id, text = self.pick(which)
        for _ in range(2):
            self.store.recall(memory_id)
        self.recalls[text] += 2

    @rule(old=picks, new=picks)
    def person_marks(self, old, new):
        (old_id, old_text), (new_id, new_text) = self.pick(old), self.pick(new)
        if mark(self.workspace, old_id, new_id).done:
            self.marked = {pair for pair in self.marked if pair[0] != old_text} | {(old_text, new_text)}
            self.retired.discard(old_text)

    @precondition(lambda self: len(self.live - self.retired) > 3)
    @rule(which=picks)
    def person_retires(self, which):
        memory_id, text = self.pick(which)
        assert retire(self.workspace, memory_id).done
        self.retired.add(text)

    @rule(which=picks, is_undone=st.booleans())
    def person_corrects(self, which, is_undone):
        (memory_id, text), fixed = self.pick(which), self.fresh_text()
        before = self.store.texts, store_state(self.workspace).marks
        batch = correct(self.workspace, memory_id, fixed).batch
        if is_undone:
            restore_batch(self.workspace, batch)
            assert (self.store.texts, store_state(self.workspace).marks) == before, "rule 7"
            return
        self.live ^= {text, fixed}
        self.protected ^= {text, fixed} if text in self.protected else set()
        self.recalls[fixed] = self.recalls[text]

    @rule(which=picks)
    def person_lifts(self, which):
        memory_id, text = self.pick(which)
        if lift(self.workspace, memory_id).done:
            assert text not in self.protected, "rule 4"
            self.recalls[text] = 0

    @rule(which=picks)
    def person_unmarks(self, which):
        memory_id, text = self.pick(which)
        if decide.unmark(self.workspace, targets(self.workspace, memory_id)).done:
            self.marked = {pair for pair in self.marked if pair[0] != text}
            self.retired.discard(text)

    @rule(which=picks, protected=st.booleans())
    def person_protects(self, which, protected):
        memory_id, text = self.pick(which)
        if protect_ids(self.workspace, memory_id, protected=protected).done:
            (self.protected.add if protected else self.protected.discard)(text)

    @rule(which=st.none() | picks, at_once=st.booleans())
    def person_opens_a_confirmation(self, which, at_once):
        planned = plan(self.workspace, *([] if which is None else [self.pick(which)[0]]))
        unnamed = {item.memory.body for _, item in planned.items if which is None} - self.retired
        assert not any("Olga" in text for text in unnamed), "rule 3"
        self.shown.append((planned.confirmed, {item.memory.body for _, item in planned.items}))
        if at_once:
            assert self.person_confirms(len(self.shown) - 1) == self.shown[-1][1]

    @precondition(lambda self: self.shown)
    @rule(which=picks)
    def person_confirms_a_stale_tab(self, which):
        self.person_confirms(which)

    def person_confirms(self, which):
        confirmed, shown = self.shown[which % len(self.shown)]
        outcome = purge.purge(self.workspace, confirmed)
        gone = self.live - set(self.store.texts.values())
        assert len(gone) == len(outcome.done)
        assert gone <= shown, "rule 6"
        assert not gone & self.protected, "rule 4"
        assert not self.store.key.startswith("mnemon") or all(self.recalls[text] < 3 for text in gone), (
            "rule 4"
        )
        self.live -= gone
        self.purged |= gone
        assert all(self.successors(text) & self.live for text in gone - self.retired), "rules 3 and 5"
        return gone

    def successors(self, text):
        """A mark that was forwarded outlives the marks that it was made from."""
        found = {text}
        while more := {new for old, new in self.marked if old in found} - found:
            found |= more
        self.marked |= {(old, new) for old, via in self.marked if via == text for new in found}
        return found - {text}

    @precondition(lambda self: self.purged)
    @rule(which=picks, keep_marks=st.booleans())
    def person_restores(self, which, keep_marks):
        entry = self.in_trash()[which % len(self.purged)]
        (restored_id,) = restore.restore(self.workspace, [entry], keep_marks=keep_marks).done
        assert keep_marks or restored_id not in store_state(self.workspace).marks, "rule 7"
        self.purged.remove(text := self.store.body(entry.text))
        self.live.add(text)

    @rule(is_interrupted=st.booleans())
    def person_purges_and_undoes_it(self, is_interrupted):
        def on_step():
            if is_interrupted:
                raise KeyboardInterrupt

        before = self.store.texts, store_state(self.workspace).marks
        if batch := purge.purge(self.workspace, plan(self.workspace).confirmed, on_step).batch:
            restore_batch(self.workspace, batch, keep_marks=True)
        assert (self.store.texts, store_state(self.workspace).marks) == before, "rule 7"

    @rule(is_copied=st.booleans())
    def person_moves_the_folder(self, is_copied):
        run_inspection(self.workspace, detector="basic")
        how = shutil.copytree if is_copied else Path.rename
        old = self.store.move(self.home / f"place-{len(self.abandoned)}", self.environment, how)
        self.abandoned[old] = contents(old)
        if asked := read_stores(self.workspace).moves:
            assert not plan(self.workspace).items
            decide.answer_moves(self.workspace, asked, has_moved=True)

    @precondition(lambda self: self.purged)
    @rule(which=picks)
    def person_erases(self, which):
        text = self.store.body(self.in_trash()[which % len(self.purged)].text)
        erase.erase(self.workspace, held_texts.search(self.workspace, text))
        assert files_holding(self.workspace.state_dir, text) == []
        self.purged.remove(text)

    @precondition(lambda self: self.store.is_text)
    @rule()
    def a_stray_byte_comes_and_goes(self):
        shown, sound = plan(self.workspace).confirmed, self.store.path.read_bytes()
        damaged = sound.replace(b"The port", b"The p\xf6rt", 1)
        if damaged != sound:
            self.store.path.write_bytes(damaged)
            assert "is not UTF-8" in " ".join(read_stores(self.workspace).problems), "rule 9"
            assert not purge.purge(self.workspace, shown).done
            assert self.store.path.read_bytes() == damaged, "rule 9"
            self.store.path.write_bytes(sound)

    @rule()
    def the_schedule_inspects(self):
        before = contents(self.store.folder)
        report = run_inspection(self.workspace, detector="basic")
        assert not report.problems
        assert b"zq7" not in reports.export(self.workspace, report, "json"), "rule 10"
        assert contents(self.store.folder) == before, "rule 1"
        dates_its_edits = not self.store.key.startswith(("mnemon", "mome"))
        for pair in review.suggested(read_stores(self.workspace)) if dates_its_edits else ():
            assert pair.old.text < pair.new.text, "The port only ever rises, wherever its entry stands."

    def in_trash(self):
        return [entry for entry in trash.restorable(self.workspace) if entry.action == "purge"]

    @invariant()
    def every_memory_is_live_or_in_trash_once(self):
        assert sorted(self.store.texts.values()) == sorted(self.live)
        assert sorted(self.store.body(entry.text) for entry in self.in_trash()) == sorted(self.purged)

    @invariant()
    def nothing_is_written_to_an_abandoned_folder(self):
        assert {folder: contents(folder) for folder in self.abandoned} == self.abandoned

    @precondition(lambda self: self.store.key.startswith("mnemon"))
    @invariant()
    def mnemon_could_prune_nothing_protected(self):
        prunable = self.store.db.sql("SELECT content FROM insights WHERE importance < 4 AND access_count < 3")
        assert not self.protected & {text for (text,) in prunable}, "rule 4"

    def teardown(self):
        for batch in {entry.batch for entry in self.in_trash()}:
            restore_batch(self.workspace, batch)
        self.environment.undo()
        assert set(self.store.texts.values()) >= self.purged, "rule 7"


@pytest.mark.parametrize("kind", WRITTEN)
def test_the_safety_rules_hold_after_every_step(kind, tmp_path):
    runs = examples(5 if kind in ONE_OF_EACH_WRITER else 3, 150, stateful_step_count=30)
    run_state_machine_as_test(lambda: Interleaving(kind, tmp_path), settings=runs)
