"""A model as a page, as figures and as a summary in a notebook."""
