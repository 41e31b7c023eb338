"""A drop-in for nvcc that explains failed builds and repairs them."""

__version__ = "0.1.0"
