"""Texts in, findings out: statements -> shortlist -> evidence -> judge -> verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from webapp.detect.job import Job, OnStep
from webapp.detect.loss import repeats, would_lose
from webapp.detect.models import Models
from webapp.detect.search import Search, Wanted
from webapp.detect.timeline import Judged, Place, Timeline
from webapp.domain import Finding
from webapp.errors import ModelError
from webapp.models.catalog import ENGLISH, MULTILINGUAL, Family
from webapp.models.folder import ModelFolder
from webapp.text.tokens import is_latin

__all__ = ["Detector", "Job", "OnStep", "repeats", "would_lose"]


class Detector:
    """One inspection's detector, which holds the models that it has loaded.

    `basic` uses no model. `model` fetches what it needs or fails. `auto` uses the basic detector for the
    languages whose models are missing or damaged, and records that in `lacking`.
    """

    def __init__(
        self, choice: str, model_folder: ModelFolder, on_fetch: Callable[[str, float], None] = lambda *_: None
    ) -> None:
        self._choice, self._model_folder, self._on_fetch = choice, model_folder, on_fetch
        self._models = {family: Models(family, model_folder) for family in (ENGLISH, MULTILINGUAL)}
        self._used_a_model = False
        self.missing_models: dict[Family, str] = {}

    @property
    def name(self) -> str:
        return (
            "basic"
            if self._choice == "basic" or (self.missing_models and not self._used_a_model)
            else "model"
        )

    @property
    def note(self) -> str:
        if not self.missing_models:
            return ""
        extent = " for those memories" if self._used_a_model else ""
        return (
            f"{' '.join(self.missing_models.values())} The basic detector ran{extent}, and finds much less."
        )

    def find(self, job: Job) -> list[Finding]:
        """At most one finding for each old memory. Following them never leads in a circle."""
        timeline = Timeline(job)
        judged: Judged = {}
        if self._choice == "basic":
            *_, judged = Search(
                timeline, job, range(len(timeline.memories)), lambda old, new: True, None
            ).run()
            return timeline.findings(judged)
        passes = list(_passes(timeline))
        for done, (family, places, wanted) in enumerate(passes):

            def on_step(stage: str, fraction: float, done: int = done) -> None:
                job.on_step(stage, (done + fraction) / len(passes))

            earlier = judged
            for so_far in self._judge(family, timeline, replace(job, on_step=on_step), places, wanted):
                judged = earlier | so_far
                job.on_findings(timeline.findings(judged))
        return timeline.findings(judged)

    def _judge(
        self, family: Family, timeline: Timeline, job: Job, places: Sequence[Place], wanted: Wanted
    ) -> Iterator[Judged]:
        if family not in self.missing_models:
            try:
                yield from self._with_models(family, timeline, job, places, wanted)
                self._used_a_model = True
                return
            except ModelError as error:
                if self._choice == "model":
                    if not self._model_folder.is_ours:
                        raise
                    self._model_folder.fetch(family, self._on_fetch)
                    yield from self._with_models(family, timeline, job, places, wanted)
                    return
                self.missing_models[family] = str(error)
        yield from Search(timeline, job, places, wanted, None).run()

    def _with_models(
        self, family: Family, timeline: Timeline, job: Job, places: Sequence[Place], wanted: Wanted
    ) -> Iterator[Judged]:
        self._model_folder.require(family)
        return Search(timeline, job, places, wanted, self._models[family]).run()


def _passes(timeline: Timeline) -> Iterator[tuple[Family, Sequence[Place], Wanted]]:
    """A pair in Latin script goes to the English models, and every other to the multilingual ones."""
    latin = [is_latin(memory.text) for memory in timeline.memories]
    if sum(latin) > 1:
        yield ENGLISH, [place for place, is_so in enumerate(latin) if is_so], lambda old, new: True
    if len(latin) > 1 and not all(latin):
        yield MULTILINGUAL, range(len(latin)), lambda old, new: not (latin[old] and latin[new])
