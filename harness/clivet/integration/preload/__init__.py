"""Files that the interpreters of a user's program load as they start."""
