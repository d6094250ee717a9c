"""One HTML page on a build, and the parts of it that a notebook can show."""
