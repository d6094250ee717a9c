"""Settings from hmrec.toml, options and keywords, found by dotted key and checked against their types."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from hmrec.errors import UsageError, suggest_match
from hmrec.releases import is_unchanged_copy
from hmrec.schema import RETIRED_MODELS, ROLES, TABLE_KINDS
from hmrec.settings import Settings
from hmrec.urls import get_scheme, remove_secrets

CONFIG_FILE = "hmrec.toml"
CONFIG_FORMAT = 1
PATH_SETTINGS = ("source", "articles", "customers", "out", "models", "rules.allow", "rules.deny", "rules.exclude_sent")
LIST_KEY = re.compile(r"lists\.([^.]*)\.(.+)")
LIST_NAME = re.compile(r"\w[\w-]{0,63}")
LIST_SETTINGS = ("recipe", "k", "rules")
MEMORY_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "t": 1000**4}
MIN_MEMORY_BYTES = 500_000_000
TYPE_DESCRIPTIONS = {
    inspect.BoolType: "true or false",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.DateType: "a date such as 2020-09-23",
    inspect.StrType: "text",
}


def load_settings(config: str | os.PathLike[str] | None) -> Settings:
    """Read the settings from the file `config`. None means hmrec.toml if it exists, and "" means no file."""
    path = Path(config or CONFIG_FILE)
    if config == "" or (config is None and not path.exists()):
        return Settings()
    try:
        raw = path.read_bytes()
        values = tomllib.loads(raw.decode(json.detect_encoding(raw)))  # UTF-8, 16 or 32, marked or not
        if (version := values.pop("format", CONFIG_FORMAT)) != CONFIG_FORMAT:
            raise UsageError(f"its format version is {version}, and this hmrec reads {CONFIG_FORMAT}.")
        flat = {"out": Settings().out, "models": Settings().models} | dict(flatten_keys(values))
        for key in filter(is_path_setting, flat):
            flat[key] = _resolve_path(path.parent, flat[key])
        return migrate_settings(update_settings(Settings(), flat))
    except (OSError, ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def migrate_settings(settings: Settings) -> Settings:
    """Return stored `settings` with each retired model in `ranker.skip` renamed or dropped.

    A removed model's name stays if the project has its own model of that name, which must remain skipped.
    """
    names = []
    for name in settings.ranker.skip:
        files = Path(settings.models).expanduser().rglob(f"{name}.sql")
        if RETIRED_MODELS.get(name, name) or not all(map(is_unchanged_copy, files)):
            names.append(RETIRED_MODELS.get(name) or name)
    ranker = msgspec.structs.replace(settings.ranker, skip=tuple(names))
    return msgspec.structs.replace(settings, ranker=ranker)


def resolve_paths(settings: Settings, directory: Path) -> Settings:
    """Return `settings` with each relative path joined to `directory`."""
    values = dict(flatten_keys(convert_to_dict(settings)))
    return update_settings(
        settings, {key: _resolve_path(directory, value) for key, value in values.items() if is_path_setting(key)}
    )


def _resolve_path(directory: Path, value: object) -> object:
    if isinstance(value, list | tuple):
        return [_resolve_path(directory, item) for item in value]
    is_path = value and isinstance(value, str) and not get_scheme(value)
    return str(directory / os.path.expanduser(str(value))) if is_path else value  # noqa: PTH111 (never raises)


def flatten_keys(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten_keys(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def convert_to_dict(settings: Settings) -> dict[str, Any]:
    values: dict[str, Any] = msgspec.to_builtins(settings, builtin_types=[date])
    return values


def get_changed_settings(settings: Settings) -> dict[str, Any]:
    """Return the settings that differ from their defaults, by dotted key."""
    defaults = dict(flatten_keys(convert_to_dict(Settings())))
    return {key: value for key, value in flatten_keys(convert_to_dict(settings)) if defaults.get(key) != value}


def update_settings(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Return `settings` updated with `values`, which may be nested or dotted, and typed or command-line text."""
    for key, value in flatten_keys(values):
        settings = _set_value(settings, key, value)
    _validate_settings(settings)
    return settings


def remove_settings_secrets(settings: Settings) -> Settings:
    """Return `settings` without the credentials in its URLs, for storage and display."""
    articles, customers = (text and remove_secrets(text) for text in (settings.articles, settings.customers))
    source = tuple(map(remove_secrets, settings.source))
    return msgspec.structs.replace(settings, source=source, articles=articles, customers=customers)


def get_list_settings(settings: Settings, list_name: str) -> Settings:
    """Return the settings of the named list `list_name`: the main ones, with each key that its section sets."""
    return update_settings(msgspec.structs.replace(settings, lists={}), settings.lists[list_name])


def is_path_setting(key: str) -> bool:
    return (match[2] if (match := LIST_KEY.fullmatch(key)) else key) in PATH_SETTINGS


def split_key(key: str) -> tuple[str, ...]:
    if match := LIST_KEY.fullmatch(key):
        return ("lists", match[1], *split_key(match[2]))
    return _find_setting(key)[0]


def parse_memory_size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt]?)(i?)b?", text.strip().lower())
    if not match:
        raise UsageError(f"memory_limit must be a size such as 4GB, not {text!r}.")
    number, unit, binary = match.groups()
    size = int(float(number) * (1024 ** list(MEMORY_UNITS).index(unit) if binary else MEMORY_UNITS[unit]))
    if size < MIN_MEMORY_BYTES:
        raise UsageError(f"memory_limit must be at least 500MB, not {text}.")
    return size


@cache
def _get_setting_types() -> dict[str, inspect.Type]:
    """Return each setting's type by its dotted key, in which NAME stands for a user-defined name."""

    def collect_leaf_types(value_type: inspect.Type) -> Any:
        if isinstance(value_type, inspect.StructType):
            return {field.name: collect_leaf_types(field.type) for field in value_type.fields}
        return (
            {"NAME": collect_leaf_types(value_type.value_type)}
            if isinstance(value_type, inspect.DictType)
            else value_type
        )

    return dict(flatten_keys(collect_leaf_types(inspect.type_info(Settings))))


def _set_list_value(settings: Settings, list_name: str, key: str, value: object) -> Settings:
    """Return `settings` with `lists.<list_name>.<key>` set to `value`, which is parsed as the setting `key` is."""
    if not LIST_NAME.fullmatch(list_name):
        raise UsageError(f"A list's name must be up to 64 letters, digits, '_' or '-', not {list_name!r}.")
    if key.partition(".")[0] not in LIST_SETTINGS:
        raise UsageError(f"lists.{list_name} cannot set {key!r}. A named list has only its own recipe, k and rules.")
    try:
        parsed_value = dict(flatten_keys(convert_to_dict(_set_value(settings, key, value))))[key]
    except UsageError as error:
        raise UsageError(f"lists.{list_name}: {error}") from None
    section = {**settings.lists.get(list_name, {}), key: parsed_value}
    return msgspec.structs.replace(settings, lists={**settings.lists, list_name: section})


def _set_value(settings: Settings, key: str, value: object) -> Settings:
    if match := LIST_KEY.fullmatch(key):
        return _set_list_value(settings, match[1], match[2], value)
    (*sections, name), value_type = _find_setting(key)
    values = section = convert_to_dict(settings)
    for part in sections:
        section = section.setdefault(part, {})
    for section[name] in _generate_candidates(
        value, value_type, split=key not in PATH_SETTINGS and sections != ["columns"]
    ):
        with suppress(msgspec.ValidationError):
            return msgspec.convert(values, Settings)
    raise UsageError(f"The setting {key} must be {_describe_type(value_type)}, not {value!r}.")


def _find_setting(key: str) -> tuple[tuple[str, ...], inspect.Type]:
    """Return the parts of `key`, of which a NAME may contain dots, and the type of the setting."""
    for setting_key, value_type in _get_setting_types().items():
        parts = ("(.+)" if part == "NAME" else f"({part})" for part in setting_key.split("."))
        if match := re.fullmatch(r"\.".join(parts), key):
            return match.groups(), value_type
        if setting_key.startswith(f"{key}.NAME"):
            raise UsageError(f"The setting {key} needs a name after it, as in {setting_key}=VALUE.")
    similar_keys = [
        setting_key for setting_key in _get_setting_types() if setting_key.split(".")[-1] == key.split(".")[-1]
    ]
    hint = f" Did you mean {' or '.join(similar_keys)}?" if similar_keys else suggest_match(key, _get_setting_types())
    raise UsageError(f"There is no setting {key!r}.{hint}")


def _generate_candidates(value: Any, value_type: inspect.Type, *, split: bool) -> Iterator[object]:
    """Yield the possible parses of `value` in order of preference. Text stays text if the setting accepts text."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    value = value.item() if hasattr(value, "dtype") else value
    text = value.strip().lower() if isinstance(value, str) else ""
    if isinstance(value_type, inspect.VarTupleType):
        if isinstance(value, str) and split:
            value = [] if text == "none" else _split_list(value, value_type.item_type)
        items = value if isinstance(value, list | tuple) else [value]
        if isinstance(value_type.item_type, inspect.StrType):  # an id or a code may be written as a number
            items = [str(item) if type(item) is int else item for item in items]
        candidates = [list(_generate_candidates(item, value_type.item_type, split=split)) for item in items]
        yield from ([item_candidates[index] for item_candidates in candidates] for index in (0, -1))
        return
    if isinstance(value, str) and text in ("", "none") and isinstance(value_type, inspect.UnionType):
        yield None
    yield value.date() if isinstance(value, datetime) else value
    if not text:
        return
    for parse in (json.loads, int, float, date.fromisoformat, _parse_percentage):
        with suppress(ValueError):
            yield parse(text)
            return


def _split_list(text: str, value_type: inspect.Type) -> list[str]:
    """Split a list written as a,b or ["a", "b"]. Spaces also separate numbers, but a text item may contain one."""
    pieces = re.split("," if isinstance(value_type, inspect.StrType) else "[, ]", text.strip().strip("[]"))
    return [item for piece in pieces if (item := piece.strip(" '\""))]


def _parse_percentage(text: str) -> float:
    return float(text.removesuffix("%")) / 100


def _describe_type(value_type: inspect.Type) -> str:
    match value_type:
        case inspect.UnionType(types=options):
            return " or ".join(_describe_type(option) for option in options if option != inspect.NoneType())
        case inspect.LiteralType(values=values):
            return " or ".join(map(repr, values))
        case inspect.VarTupleType(item_type=item):
            return f"a list, each item {_describe_type(item)}"
        case inspect.IntType() | inspect.FloatType() if value_type.le is not None:
            lower_bound = f"above {value_type.gt:,} and up" if value_type.ge is None else f"from {value_type.ge:,}"
            return f"{TYPE_DESCRIPTIONS[type(value_type)]} {lower_bound} to {value_type.le:,}"
    return TYPE_DESCRIPTIONS[type(value_type)]


def _validate_settings(settings: Settings) -> None:
    """Raise UsageError if `settings` violates a constraint that its types cannot express."""
    if settings.memory_limit is not None:
        parse_memory_size(settings.memory_limit)
    if get_scheme(settings.out):
        raise UsageError("The build directory must be on a disk. Upload the lists with `hmrec export URL`.")
    for setting, kinds in TABLE_KINDS.items():
        if unknown := set(getattr(settings, setting)) - set(kinds):
            raise UsageError(f"There is no setting {setting}.{min(unknown)}. {setting} takes {', '.join(kinds)}.")
    for role, names in settings.columns.items():
        if role not in ROLES:
            hint = suggest_match(role, ROLES) or f" The roles are {', '.join(ROLES)}."
            raise UsageError(f"There is no column role {role!r}.{hint}")
        if len(names) > 1 and role != "category":
            raise UsageError(f"The role {role!r} takes one column, not {', '.join(map(repr, names))}.")
    if settings.timezone is not None:
        from zoneinfo import available_timezones

        if settings.timezone not in available_timezones():
            raise UsageError(f"There is no timezone {settings.timezone!r}. Use a name such as Europe/Stockholm.")
    try:
        "".encode(settings.encoding or "utf-8")
    except LookupError:
        raise UsageError(f"There is no encoding {settings.encoding!r}. Try cp1252 or utf-16.") from None
