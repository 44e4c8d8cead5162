"""How a memory's confidence rises and falls."""

INITIAL_CONFIDENCE = 0.8
REINFORCEMENT = 0.1
MAX_CONFIDENCE = 1.0
DAILY_FACTOR = 0.95
HALF_LIFE_DAYS = 13.513407333964874  # log(0.5) / log(DAILY_FACTOR)
RECALL_ABOVE = 0.3
PRUNE_BELOW = 0.1
MAX_RECALLED = 5
MAX_MEMORIES = 100


def decayed(confidence: float, hours: float) -> float:
    """A clock that went backwards does not make a memory stronger."""
    return float(confidence * DAILY_FACTOR ** (max(hours, 0.0) / 24))


def reinforced(strength: float) -> float:
    return min(MAX_CONFIDENCE, strength + REINFORCEMENT)


def refreshed(strength: float, confidence: float) -> float:
    """The strength after a recall, which wins back some of the decay since the last use and no more."""
    return min(confidence, strength + REINFORCEMENT)


def recall_score(strength: float, relevance: float) -> float:
    return strength * (0.5 + 0.5 * relevance)
