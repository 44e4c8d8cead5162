"""Mnemon GC. The command line is the public interface; these modules are private."""

__version__ = "0.1.0"
