"""Claude Code project folders, as the stores that a machine has and nobody has added."""

from pathlib import Path

from tests.support.markdown import topic, write

OUTDATED = {
    "old": "The billing API listens on port 8080.",
    "new": "The billing API listens on port 9443.",
}


def project(name, **notes):
    """Its topic files are dated in the order given."""
    notes = notes or {"owner": f"The owner of {name} is Ana."}
    texts = {
        f"{key}.md": topic(key, f"About {key}", text, f"modified: 2026-01-{day:02}\n")
        for day, (key, text) in enumerate(notes.items(), 1)
    }
    index = "".join(f"- [{key}]({key}.md)\n" for key in notes)
    return write(Path.home() / ".claude" / "projects" / f"-{name}" / "memory", {"MEMORY.md": index, **texts})
