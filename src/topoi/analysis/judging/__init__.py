"""How good a model is, and how many topics to fit: `evaluate`, `perplexity` and `choose`."""
