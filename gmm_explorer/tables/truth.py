"""The model that a sample was drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..engine.data.transforms import Transform
from ..engine.model.mixture import Mixture

TRUE_CLASS = "true class"  # the column that says which cluster drew each point


@dataclass(frozen=True, eq=False)
class Truth:
    """`classes` names its clusters. It is Gaussian on the scales that `transforms` give."""

    mixture: Mixture
    columns: tuple[str, ...]
    classes: tuple[str, ...]
    transforms: dict[str, Transform]

    def on(
        self, columns: Sequence[str], transforms: Mapping[str, Transform], classes: Sequence[str]
    ) -> Mixture | None:
        """Its marginal in these columns, for these classes. None on other scales."""
        if not (set(columns) <= set(self.columns) and set(classes) <= set(self.classes)):
            return None
        if any(transforms.get(name) != self.transforms.get(name) for name in columns):
            return None
        at, ks = list(map(self.columns.index, columns)), list(map(self.classes.index, classes))
        whole = self.mixture
        return Mixture.unchecked(
            whole.means[ks][:, at],
            whole.vars[ks][:, at][:, :, at],
            whole.priors[ks],
            whole.regularized[ks],
        )
