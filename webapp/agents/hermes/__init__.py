"""Our memory provider for Hermes. `plugin/` runs in Hermes' interpreter, and `worker` in ours."""
