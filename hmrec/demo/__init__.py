"""Generates a synthetic fashion shop in the layout of Kaggle's H&M data, at any size up to the real one."""

from hmrec.demo.writer import write_shop

__all__ = ["write_shop"]
