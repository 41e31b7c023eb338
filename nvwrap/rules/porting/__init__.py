"""Rules for what CUDA 12 and 13 removed or changed."""
