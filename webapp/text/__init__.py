"""Text as tokens, sentences and vectors."""
