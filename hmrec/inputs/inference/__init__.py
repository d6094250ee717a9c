"""Infers an `InputSpec` from tables: names propose, values verify, and any doubt is an error with the choices."""
