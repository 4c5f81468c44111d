"""All about Pi."""
