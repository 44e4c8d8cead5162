"""Which experts fire for a query, and what the agent is then given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from webapp.decay.credentials import mask
from webapp.display import clip, one_line
from webapp.experts.index import Hit

_SURE_PROBABILITY = 0.99
_ROUTER_WEIGHT = 0.3
_MAX_LINE = 1000


@dataclass(frozen=True)
class Recall:
    probabilities: Mapping[str, float]
    """The router's, for all four experts. Empty when the search named one."""
    fired: tuple[str, ...]
    """The experts that were chosen to answer."""
    hits: tuple[Hit, ...]
    warnings: tuple[str, ...] = ()

    @property
    def context(self) -> str:
        """In the original MoME's format. Each memory is kept to one line, so it cannot fake a heading."""
        sections = []
        for expert in dict.fromkeys(hit.expert for hit in self.hits):
            lines = [
                f"• {clip(one_line(mask(hit.text)), _MAX_LINE)}" for hit in self.hits if hit.expert == expert
            ]
            heading = f"[{expert.upper()}] (conf: {self.probabilities.get(expert, 1):.2f}):"
            sections.append("\n".join([heading, *lines]))
        return "## MoME Memory Context\n" + "\n\n".join(sections) if sections else ""


def likeliest(probabilities: Mapping[str, float]) -> list[str]:
    """The router's first choice and, unless it is sure, its second."""
    ranked = sorted(probabilities, key=lambda expert: -probabilities[expert])
    return ranked[: 1 if ranked and probabilities[ranked[0]] >= _SURE_PROBABILITY else 2]


def fire(probabilities: Mapping[str, float], found: Mapping[str, Sequence[Hit]]) -> list[str]:
    """At most two of the experts that hold anything, the one with the best memory first.

    The router knows where such a fact is usually filed, and the search knows where a likely one is. So the
    expert with the best memory always fires, and the second place goes by both.
    """

    def best_score(expert: str) -> float:
        return max((hit.score for hit in found[expert]), default=-1)

    def combined_score(expert: str) -> float:
        return best_score(expert) + _ROUTER_WEIGHT * probabilities[expert]

    chosen = likeliest({expert: probabilities[expert] for expert in found})
    leader = max([*chosen, *found], key=best_score, default="")
    if not leader or chosen == [leader]:
        return chosen
    return [leader, max((expert for expert in found if expert != leader), key=combined_score)]
