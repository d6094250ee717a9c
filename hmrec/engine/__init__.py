"""Renders, plans, caches and runs a graph of SQL and Python models. It knows none of them by name."""
