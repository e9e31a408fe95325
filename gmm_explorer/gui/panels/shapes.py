"""The list of covariance models: a few in plain words, and the rest under More."""

from collections.abc import Callable, Sequence

from ...engine.model.covariance import COVARIANCE_MODELS
from ..widgets.fields import Choice, Option

_MORE: Option = ("more", "More…", "mclust's other models, and the shrunk one")
_PLAIN = {
    "full": "Any ellipse",
    "tied": "One shared ellipse",
    "diag": "Upright ellipses",
    "spherical": "Circles",
}
_IN_ONE_COLUMN: list[Option] = [
    ("full", "Own widths: Varying (V)", ""),
    ("tied", "One shared width: Equal (E)", ""),
    ("shrunk", "Shrunk: own variance, drawn towards the shared one", ""),
]


class ShapeChoice(Choice):
    """A title's explanation follows a colon. The `leading` options come before the models."""

    abridged = True

    def __init__(
        self, name: str, tip: str, chosen: Callable[[str], object], leading: Sequence[Option] = ()
    ) -> None:
        super().__init__(name, tip, self._take)
        self._tell, self._leading = chosen, leading
        self._dimensions, self._current = 0, ""
        self._unfolded = self._reopen = False
        self.setMaxVisibleItems(len(COVARIANCE_MODELS) + len(leading))
        self.activated.connect(self._show_the_rest)

    def show_model(self, key: str, dimensions: int) -> None:
        model = COVARIANCE_MODELS.get(key)
        if model and dimensions <= 1 and not model.shrunk:
            key = "full" if model.code[0] == "V" else "tied"
        self._dimensions, self._current = dimensions, key
        self.offer([*self._leading, *(self._models() if dimensions > 1 else _IN_ONE_COLUMN)], key)

    def _models(self) -> list[Option]:
        options: list[Option] = []
        for key, model in COVARIANCE_MODELS.items():
            if key in _PLAIN:
                options.append((key, f"{_PLAIN[key]}: {model.title}", model.words))
            elif self._unfolded or key == self._current:
                options.append((key, f"{model.title}: {model.words}", ""))
        return options if self._unfolded else [*options, _MORE]

    def _take(self, key: str) -> None:
        if key == _MORE[0]:
            self._unfolded = self._reopen = True
            self.show_model(self._current, self._dimensions)
        else:
            self._current = key
            self._tell(key)

    def _show_the_rest(self) -> None:
        if self._reopen:
            self._reopen = False
            self.showPopup()
