"""`dispatch top`: a live view that only reads the store, so it starts and consumes nothing."""
