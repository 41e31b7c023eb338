"""A user's files: bytes, text, syntax, declarations and edits."""
