"""How a memory's confidence rises and falls."""

START = 0.8
REINFORCEMENT = 0.1
CEILING = 1.0
KEPT_PER_DAY = 0.95
HALF_LIFE_DAYS = 13.513407333964874  # log(0.5) / log(KEPT_PER_DAY)
RECALL_ABOVE = 0.3
PRUNE_BELOW = 0.1
MOST_RECALLED = 5
MOST_MEMORIES = 100


def decayed(confidence: float, hours: float) -> float:
    """A clock that went backwards does not make a memory stronger."""
    return float(confidence * KEPT_PER_DAY ** (max(hours, 0.0) / 24))


def reinforced(strength: float) -> float:
    return min(CEILING, strength + REINFORCEMENT)


def refreshed(strength: float, confidence: float) -> float:
    """A recall wins back some of what faded since the last use: never more than a restatement would."""
    return min(confidence, strength + REINFORCEMENT)


def recall_score(strength: float, relevance: float) -> float:
    return strength * (0.5 + 0.5 * relevance)
