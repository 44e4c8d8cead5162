"""Code that runs inside an agent's host. Installed plugins start it by module name, so it must not move."""
