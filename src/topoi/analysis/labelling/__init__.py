"""Names for topics: `label`, and the suggestions that stand until it is used."""
