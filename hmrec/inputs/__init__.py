"""Finds the tables, roles and formats in a shop's files, and ends at one raw select for each table."""
