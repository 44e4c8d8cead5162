"""Deep inspections, in which a capable model reads a store: the person's agent, or a server."""
