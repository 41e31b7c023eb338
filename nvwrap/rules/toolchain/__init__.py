"""Faults of flags, toolkits and host compilers."""
