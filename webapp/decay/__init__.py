"""The context-decay engine. LibreFang runs a copy of it: Python 3.9, standard library, relative imports."""
