"""A saved or piped build log -> steps, each with its messages and what the log tells of its command."""
