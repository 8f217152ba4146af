"""Free functions from a model to a table."""
