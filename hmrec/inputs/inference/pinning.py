"""Stops a build that would read its source differently from the published build."""

from collections.abc import Iterator, Mapping, Sequence

from hmrec.errors import DataError
from hmrec.inputs.inference.spec import InputSpec
from hmrec.inputs.readers.headers import normalize_name
from hmrec.settings import Input

SOURCE_SETTINGS = ("source", "query", "table", "articles", "customers")


def check_same_reading(
    spec: InputSpec, settings: Input, published: Input, columns: Mapping[str, Sequence[str]], reading: Mapping[str, str]
) -> None:
    """Raise DataError if a choice of the `published` build, in its `columns` or `reading`, has changed by inference.

    A new role or table is no change, and neither is one that `settings` name.
    """
    if any(getattr(settings, name) != getattr(published, name) for name in SOURCE_SETTINGS):
        return
    if settings.tables != published.tables:
        return
    changes = [*_compare_tables(spec, settings, reading), *_compare_columns(spec, settings, columns)]
    if changes:
        descriptions, options = zip(*changes, strict=True)
        raise DataError(
            f"The source would be read differently from the published build, whose files stay: "
            f"{'; '.join(descriptions)}. If that is right, build once with {' '.join(options)}. If not, correct the "
            "export, or name the earlier choice in the same way."
        )


def _compare_tables(spec: InputSpec, settings: Input, reading: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for key, before in reading.items():
        section, _, kind = key.partition(".")
        now = spec.reading.get(key)
        if section == "joins":
            if now and normalize_name(now) != normalize_name(before) and kind not in settings.joins:
                yield f"the {kind} were joined by {before!r} and would be by {now!r}", f'--set "{key}={now}"'
        elif kind != "log" and f"joins.{kind}" not in spec.reading and settings.tables.get(kind) != "":
            yield f"the {kind} were in {before!r} and are not found", f"--set {key}="
        elif now and now != before and before in spec.table_names:  # a table that is only renamed is no change
            yield f"{before!r} would give way to {now!r} for the {kind}", f"--set {key}={now}"


def _compare_columns(
    spec: InputSpec, settings: Input, columns: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, str]]:
    for role, (before, *_) in columns.items():
        now = spec.columns.get(role, ("",))[0]
        # A column of events or statuses is only used while it has such values.
        is_dormant = not now and role in ("event", "status") and before in spec.log_columns
        if normalize_name(now) != normalize_name(before) and role not in settings.columns and not is_dormant:
            change = f"would be {now!r}" if now else "is not found"
            yield f"the {role} was the column {before!r} and {change}", f'--column "{role}={now}"'
