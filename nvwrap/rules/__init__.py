"""Diagnostics to findings. One fault a module, with its page beside it."""
