"""Documents as flat arrays of word numbers."""
