"""A fitted model, with all that is needed to apply it to any rows."""

from dataclasses import dataclass, field

from .kernels.classifier import Classifier
from .model.mixture import Mixture
from .naming import Naming
from .transforms import Transform


@dataclass(frozen=True, eq=False)
class Model:
    """Between an M and an E step, the `classifier` is still that of the model before."""

    mixture: Mixture
    classifier: Classifier
    columns: tuple[str, ...]
    transforms: dict[str, Transform]
    naming: Naming = field(default_factory=Naming)
