"""The build directory: writing, publishing and reading it, and exporting from it."""
