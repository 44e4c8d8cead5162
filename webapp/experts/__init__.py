"""The MoME engine: a router that picks experts, search within them, and fact extraction."""
