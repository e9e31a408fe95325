"""A fit as one self-contained HTML page. Importing this module imports Matplotlib."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from ...core.progress import stage
from ...core.wording import counted
from .. import REPORT_SUFFIXES
from ..writing import check_suffix, check_target, replacing
from . import clusters, evidence, lead, record
from .blocks import Block
from .other_data import other_data
from .subject import Report, Subject
from .template import html_page

__all__ = ["Report", "write_report"]

# A section is a title and the functions that give its blocks. One that gets none is left out.
_Sections = dict[str, list[Callable[[Subject], Iterator[Block]]]]
_LEAD: _Sections = {
    "What was found": [lead.answer, lead.cut_off_table],
    "How far to trust it": [lead.verdicts, lead.figure],
}
_DETAILS: _Sections = {
    "Profiles": [clusters.profile_blocks],
    "Fit and classification": [evidence.fit_indices, evidence.classification],
    "Other columns": [clusters.other_columns],
    "The model on other data": [other_data],
    "Known classes": [clusters.known_classes],
    "A closer look": [clusters.figures],
    "Stability and intervals": [clusters.refits],
    "The model": [record.model],
    "The runs compared": [record.runs],
    "The data": [record.data],
    "Methods": [record.methods_paragraph],
    "Reproducing it": [record.recipe_blocks],
}


def write_report(report: Report, path: Path, protected: Collection[Path] = ()) -> None:
    check_suffix(path, REPORT_SUFFIXES)
    check_target(path, protected)
    page = _html(Subject(report))
    with replacing(path, protected) as file:
        file.write(page.encode(errors="replace"))


def _html(fit: Subject) -> str:
    planned, sections = _LEAD | _DETAILS, {}
    for at, (title, makers) in enumerate(planned.items()):
        with stage(at, len(planned)):
            if blocks := [block for make in makers for block in make(fit)]:
                sections[title] = blocks
    counts = {
        "cluster": sum(not segment.noise for segment in fit.profiles.segments),
        "row": fit.dataset.points.count,
        "column": len(fit.dataset.fitted_columns),
    }
    name = "the data" if fit.dataset.name == "The data" else fit.dataset.name
    subtitle = " · ".join(counted(count, noun) for noun, count in counts.items())
    return html_page(f"Clusters in {name}", subtitle, sections, lead.caution(fit), len(_LEAD))
