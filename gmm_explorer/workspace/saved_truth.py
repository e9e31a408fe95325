"""The saved form of a sample's true parameters."""

from typing import Any

from ..core.errors import InputError
from ..engine.data.transforms import Transform
from ..engine.model.mixture import Mixture
from ..engine.model.schema import PARAMETERS
from ..tables.truth import Truth


def encoded_truth(truth: Truth) -> dict[str, Any]:
    model = {array.name: getattr(truth.mixture, array.name).tolist() for array in PARAMETERS}
    scales = {column: str(how) for column, how in truth.transforms.items()}
    return model | {"columns": truth.columns, "classes": truth.classes, "transforms": scales}


def decoded_truth(saved: dict[str, Any]) -> Truth:
    mixture = Mixture(**{array.name: saved.get(array.name, ()) for array in PARAMETERS})
    columns, classes = (tuple(map(str, saved[key])) for key in ("columns", "classes"))
    if (len(classes), len(columns)) != mixture.means.shape:
        raise InputError("it is damaged: the true parameters cannot be right")
    scales = {str(column): Transform.parse(how) for column, how in saved["transforms"].items()}
    return Truth(mixture, columns, classes, scales)
