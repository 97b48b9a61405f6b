"""Offline HTML pages. Users' text stays text: everything is escaped, and no script can run."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def render(template: str, **context: Any) -> str:
    """Fill one of ``templates/``, which extend ``base.html``."""
    return _environment().get_template(template).render(**context)


def number(value: float | None, digits: int = 3) -> str:
    """Write a figure for a reader; a dash where there is none."""
    if value is None:
        return "\N{EN DASH}"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"


def prose(message: str) -> Markup:
    """Escape a message, and show what it puts in backticks as code."""
    parts = str(message).split("`")
    if len(parts) % 2 == 0:
        return escape(message)
    return Markup().join(
        Markup("<code>{}</code>").format(part) if i % 2 else part for i, part in enumerate(parts)
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, prose=prose)
    return environment
