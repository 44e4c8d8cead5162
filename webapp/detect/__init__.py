"""Finds outdated memories: statements -> shortlist -> evidence -> judge -> verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from webapp.detect.job import Job, OnStep
from webapp.detect.loss import repeats, would_lose, would_lose_besides
from webapp.detect.models import Models
from webapp.detect.search import PairFilter, Search
from webapp.detect.timeline import Judgements, Position, Timeline
from webapp.domain import Finding
from webapp.errors import ModelError
from webapp.models.catalog import ENGLISH, MULTILINGUAL, Family
from webapp.models.folder import ModelFolder, OnFetch
from webapp.text.tokens import is_latin

__all__ = ["Detector", "Job", "OnStep", "repeats", "would_lose", "would_lose_besides"]


class Detector:
    """One inspection's detector, which holds the models that it has loaded.

    `basic` uses no model. `model` fetches what it needs or fails. `auto` uses the basic detector for the
    languages whose models are missing or damaged, and records why in `missing_models`.
    """

    def __init__(self, choice: str, model_folder: ModelFolder, on_fetch: OnFetch = lambda *_: None) -> None:
        self._choice, self._model_folder, self._on_fetch = choice, model_folder, on_fetch
        self._models = {family: Models(family, model_folder) for family in (ENGLISH, MULTILINGUAL)}
        self._used_a_model = False
        self.missing_models: dict[Family, str] = {}

    @property
    def name(self) -> str:
        fell_back = self.missing_models and not self._used_a_model
        return "basic" if self._choice == "basic" or fell_back else "model"

    @property
    def note(self) -> str:
        if not self.missing_models:
            return ""
        causes = " ".join(self.missing_models.values())
        extent = " for those memories" if self._used_a_model else ""
        return f"{causes} The basic detector ran{extent}, and finds much less."

    def find(self, job: Job) -> list[Finding]:
        """At most one finding for each old memory. Following them from old to new never makes a cycle."""
        timeline = Timeline(job)
        judged: Judgements = {}
        if self._choice == "basic":
            *_, judged = Search(timeline, job, range(len(timeline.memories)), lambda *_: True, None).run()
            return timeline.findings(judged)
        passes = list(_passes(timeline))
        for done, (family, positions, is_wanted) in enumerate(passes):

            def on_step(stage: str, fraction: float, done: int = done) -> None:
                job.on_step(stage, (done + fraction) / len(passes))

            earlier = judged
            search = partial(Search, timeline, replace(job, on_step=on_step), positions, is_wanted)
            for so_far in self._run_or_fall_back(family, search):
                judged = earlier | so_far
                job.on_findings(timeline.findings(judged))
        return timeline.findings(judged)

    def _run_or_fall_back(
        self, family: Family, search: Callable[[Models | None], Search]
    ) -> Iterator[Judgements]:
        if family not in self.missing_models:
            try:
                self._model_folder.require(family)
                yield from search(self._models[family]).run()
                self._used_a_model = True
                return
            except ModelError as error:
                if self._choice == "model":
                    if not self._model_folder.is_user_cache:
                        raise
                    self._model_folder.fetch(family, self._on_fetch)
                    yield from search(self._models[family]).run()
                    return
                self.missing_models[family] = str(error)
        yield from search(None).run()


def _passes(timeline: Timeline) -> Iterator[tuple[Family, Sequence[Position], PairFilter]]:
    """A pair in Latin script goes to the English models, and every other to the multilingual ones."""
    latin = [is_latin(memory.text) for memory in timeline.memories]
    if sum(latin) > 1:
        yield ENGLISH, [position for position in range(len(latin)) if latin[position]], lambda *_: True
    if len(latin) > 1 and not all(latin):
        yield MULTILINGUAL, range(len(latin)), lambda old, new: not (latin[old] and latin[new])
