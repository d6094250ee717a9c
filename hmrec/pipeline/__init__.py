"""Builds, backtests, compiled scripts and scaffolding: what a `Project` does."""
