"""What every driver is built from, and the process that holds a CLI."""
