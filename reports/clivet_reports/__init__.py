"""Evidence records, and the tables, ranges and diffs derived from them."""
