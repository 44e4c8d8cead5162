"""Word rules that analyse one statement or compare two. Both detectors use them, and they need no model."""
