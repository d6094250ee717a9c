"""Shortens the absolute paths in a page's text, which would disclose user names and the layout of a machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hmrec.store.build_reader import BuildReader

PATH_START = r"(?:(?<=file://)|(?<![\w.…~/\\*)\]}<-]))"
PATH_END = r"""(?:/|(?=[\s'",;:)\]]|\.?$|\.\s))"""
ROOT = r"(?:/|[A-Za-z]:[\\/]+|\\\\)[^\W\d][\w.-]+"
WORD = r"""(?:[^\s'"/\\]|(?<=\w)''?(?=\w))++"""
ABSOLUTE_PATH = re.compile(
    rf"{PATH_START}{ROOT}(?P<directories>(?:[\\/]+{WORD}(?: {WORD}){{0,3}}(?=[\\/]))*)[\\/]+(?P<name>{WORD})?"
)


class PathShortener:
    def __init__(self, build: BuildReader) -> None:
        working_directory = build.manifest.working_directory
        self._replacements = {
            escape(str(directory)): escape(_abbreviate_directory(directory, working_directory))
            for directory in _list_directories(build)
            for escape in (str, _escape_for_sql, _escape_for_shell)
            if directory != directory.parent
        }
        alternatives = "|".join(map(re.escape, sorted(self._replacements, key=len, reverse=True)))
        self._known_directory = re.compile(rf"{PATH_START}({alternatives}){PATH_END}")

    def shorten_all_paths(self, text: str) -> str:
        """Make the build's own paths relative, and cut any other absolute path to its file name."""
        return ABSOLUTE_PATH.sub(_cut_path, self._known_directory.sub(self._replace_directory, text))

    def shorten_local_paths(self, text: str) -> str:
        """Shorten only the paths of this machine, so that a category such as /Apparel/Hats is kept."""
        return ABSOLUTE_PATH.sub(_cut_local_path, self._known_directory.sub(self._replace_directory, text))

    def _replace_directory(self, match: re.Match[str]) -> str:
        return (self._replacements[match[1]] + match[0].removeprefix(match[1])).removeprefix("./")


def _list_directories(build: BuildReader) -> Iterator[Path]:
    """Yield the directories that the build used. They are matched literally, whatever characters they contain."""
    settings, working_directory = build.manifest.resolve_settings(), build.manifest.working_directory
    paths = [*build.manifest.inputs, *settings.source, settings.articles, settings.customers, settings.rules.allow]
    paths += [settings.rules.deny, *settings.rules.exclude_sent, settings.models, settings.out, build.out.absolute()]
    for directory in {working_directory, Path.home(), *((working_directory / path).parent for path in paths if path)}:
        yield from (directory, directory.resolve())


def _abbreviate_directory(directory: Path, working_directory: Path) -> str:
    """Return `directory` relative to `working_directory` or to `~`, or `…` if both would spell out all of it."""
    home, directory = Path.home(), Path(os.path.normpath(directory))
    ancestor = Path(os.path.commonpath([directory, working_directory]))
    if ancestor != ancestor.parent and ancestor not in home.parents:
        return os.path.relpath(directory, working_directory)
    return str("~" / directory.relative_to(home)) if directory.is_relative_to(home) and home.name else "…"


def _cut_path(match: re.Match[str]) -> str:
    """Drop the name too if the path has two components, because in /home/jo it is a user name."""
    name = match["name"] or ""
    return f"…/{name}" if match["directories"] or "." in name.rstrip(".") else "…"


def _cut_local_path(match: re.Match[str]) -> str:
    top_directory = "/".join(match[0].split("/")[:3])
    return _cut_path(match) if os.path.exists(top_directory) else match[0]  # noqa: PTH110 (never raises)


def _escape_for_sql(path: str) -> str:
    return path.replace("'", "''")


def _escape_for_shell(path: str) -> str:
    return path.replace("'", "'\"'\"'")
