"""Sections of blocks as one self-contained HTML page."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from ...version import __version__
from .blocks import Block


def html_page(
    heading: str,
    subtitle: str,
    sections: Mapping[str, Sequence[Block]],
    caution: str | None = "",
    leading: int = -1,
) -> str:
    """After the `leading` sections comes a list of the others."""
    engine = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    engine.filters["kind"] = lambda block: type(block).__name__
    template = engine.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
    return template.render(
        heading=heading,
        subtitle=subtitle,
        caution=caution,
        sections=sections,
        leading=leading,
        version=__version__,
    )
