"""Trainers and scorers, from arrays to arrays. Each is declared as a step where it is defined."""
