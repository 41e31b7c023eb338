"""Faults in CUDA source code."""
