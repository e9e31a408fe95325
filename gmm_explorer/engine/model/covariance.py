"""The 14 covariance models of Celeux and Govaert (1995), by mclust's codes.

A code says whether volume, shape and orientation are Equal, Varying or the Identity.
"""

from dataclasses import dataclass

from ...core.arrays import Floats
from ...core.errors import InputError

# The four that scikit-learn has keep its names.
_COMMON = {
    "VVV": ("full", "Full"),
    "EEE": ("tied", "Tied"),
    "VVI": ("diag", "Diagonal"),
    "VII": ("spherical", "Spherical"),
}
_OTHERS = ("EII", "EEI", "VEI", "EVI", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV")
PRIOR_ROWS = 2  # of a shrunk model, for each numeric column, and for a category
DIAGONAL_PRIOR_ROWS = 6
_VOLUMES = {"E": "equal volume", "V": "own volume"}
_SHAPES = {"I": "round", "E": "equal shape", "V": "own shape"}
_AXES = {"I": "along the columns", "E": "common axes", "V": "own axes"}


@dataclass(frozen=True)
class CovarianceModel:
    """A `shrunk` one draws each covariance towards the pooled one, as the kernel says."""

    code: str
    shrunk: bool = False

    @property
    def key(self) -> str:
        if self.shrunk:
            return "shrunk"
        return _COMMON[self.code][0] if self.code in _COMMON else self.code

    @property
    def title(self) -> str:
        """Short enough for a table."""
        if self.shrunk:
            return "Shrunk"
        return f"{_COMMON[self.code][1]} ({self.code})" if self.code in _COMMON else self.code

    @property
    def words(self) -> str:
        if self.shrunk:
            return "own covariance, drawn towards the shared one"
        volume, shape, axes = list(self.code)
        parts = [_VOLUMES[volume], _SHAPES[shape], _AXES[axes]]
        return ", ".join(parts[:2] if shape == "I" else parts)

    @property
    def tilts(self) -> bool:
        return self.code[2] != "I"

    @property
    def round(self) -> bool:
        return self.code[1] == "I"

    @property
    def shared(self) -> bool:
        """Whether all clusters have one covariance."""
        return "V" not in self.code

    @property
    def unit_free(self) -> bool:
        """Whether the fit is the same in any units."""
        return not self.round and self.code not in ("EVE", "VVE", "EEV", "VEV")

    @property
    def unshared(self) -> "CovarianceModel":
        """The nearest model in which each cluster stands alone."""
        return CovarianceModel("VVV" if self.tilts else "VII" if self.round else "VVI", self.shrunk)

    def free_parameters(self, clusters: int, dimensions: int, rows: float = 0.0) -> int:
        """Of the covariances. Shrunk ones count as far as the `rows` decide them."""
        if self.shrunk:
            pairs, prior = self.tilts * dimensions * (dimensions - 1) / 2, PRIOR_ROWS * dimensions
            own = rows / (rows + clusters * (prior if self.tilts else DIAGONAL_PRIOR_ROWS))
            each = own * own * (dimensions + pairs) if self.tilts else own * dimensions
            common = dimensions + pairs * rows / (rows + prior)
            return round(common + (clusters - 1) * each * (not self.shared))
        volumes, shapes, axes = ({"I": 0, "E": 1, "V": clusters}[letter] for letter in self.code)
        return volumes + shapes * (dimensions - 1) + axes * dimensions * (dimensions - 1) // 2


COVARIANCE_MODELS = {model.key: model for model in map(CovarianceModel, (*_COMMON, *_OTHERS))}
MCLUST_MODELS = tuple(COVARIANCE_MODELS)
COVARIANCE_MODELS["shrunk"] = SHRUNK = CovarianceModel("VVV", shrunk=True)
_NAMES = {"e": "tied", "v": "full"} | {key.lower(): key for key in COVARIANCE_MODELS}
_NAMES |= {COVARIANCE_MODELS[key].code.lower(): key for key in MCLUST_MODELS}


def model_key(name: object) -> str:
    """For a key or a code, in any case. E and V are mclust's codes for one column."""
    if (key := _NAMES.get(str(name).strip().lower())) is None:
        raise InputError(
            f"Unknown covariance model “{name}”. Choose from: {', '.join(COVARIANCE_MODELS)}."
        )
    return key


def distinct_models(keys: tuple[str, ...], dimensions: int) -> tuple[str, ...]:
    """In one column only the volume is left, so there are two models. In none, there is one."""
    if dimensions > 1:
        return keys
    models = (COVARIANCE_MODELS[key] for key in reversed(keys))
    by_volume = {(dimensions and model.code[0], model.shrunk): model.key for model in models}
    return tuple(key for key in keys if key in by_volume.values())


def variances(vars: Floats) -> Floats:
    """The diagonals of K×D×D covariances, K×D."""
    return vars.diagonal(axis1=1, axis2=2)
