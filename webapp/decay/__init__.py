"""The context-decay engine: an agent's memories, which fade unless they are used. Start at hooks.py.

LibreFang runs a copy of this package alone, so it may use only Python 3.9, the standard library and relative
imports. Each hook call is a new process: modules put off slow imports (even `typing`, hence their own
TYPE_CHECKING) and compile most patterns on first use.
"""
