"""A survey puts a bare CLI through a fixed set of situations, and records what it does in each."""
