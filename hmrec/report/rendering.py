"""Renders plain data as a self-contained page. Every value is escaped here, and nowhere else."""

import base64
import gzip
import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

BIDI_CONTROL = re.compile("[\u202a-\u202e\u2066-\u2069]")
"""These are removed from all text, because an unpaired one overrides the direction beyond its element."""
RTL_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
RTL_RUN = re.compile(rf"({RTL_LETTER}(?:[^A-Za-z'(),:;\n]*{RTL_LETTER})?)")


def render_page(template: str, values: Mapping[str, Any]) -> str:
    return _get_environment().get_template(template).render(_convert_to_json_types(values))


def _convert_to_json_types(value: Any) -> Any:
    match value:
        case None | bool() | int():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case str():
            return BIDI_CONTROL.sub("", value)
        case Mapping():
            return {_convert_to_json_types(key): _convert_to_json_types(item) for key, item in value.items()}
        case list() | tuple():
            return [_convert_to_json_types(item) for item in value]
    return str(value)


def _format_number(value: object) -> str:
    match value:
        case None:
            return ""
        case float() if abs(value) < 100:
            return f"{value:.4g}"
        case int() | float():
            return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}"
    return str(value)


def _pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _isolate_rtl(sentence: str) -> Markup:
    """Wrap each right-to-left run of `sentence` in <bdi>, so that it does not reorder the text around it."""
    parts = RTL_RUN.split(sentence)
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(part) if index % 2 else escape(part) for index, part in enumerate(parts)
    )


def _compress(content: bytes) -> str:
    """Return `content` gzipped and in Base64, for `decompress` in charts.js."""
    return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()


@cache
def _compress_plotly() -> str:
    script = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    return _compress(script.read_bytes())


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hmrec.report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals["compress_plotly"] = _compress_plotly
    environment.filters.update(
        number=_format_number,
        pluralize=_pluralize,
        isolate_rtl=_isolate_rtl,
        compress=lambda value: _compress(json.dumps(value, separators=(",", ":")).encode()),
    )
    return environment
