"""Fitting topics, and applying them to new documents."""
