"""Step through K-means, Viterbi-EM and soft EM, in a window or from code."""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__

__all__ = [
    "InputError",
    "Mixture",
    "Result",
    "Run",
    "__version__",
    "explore",
    "fit",
    "load",
    "viterb",
]

if TYPE_CHECKING:
    from .api.fitted_model import Result
    from .api.functions import explore, fit, load, viterb
    from .core.errors import InputError
    from .engine.model.mixture import Mixture
    from .engine.run.run import Run
else:
    # Imported on first use, so that the command line is ready for Ctrl+C before NumPy loads.
    _HOMES = {
        "InputError": ".core.errors",
        "Mixture": ".engine.model.mixture",
        "Result": ".api.fitted_model",
        "Run": ".engine.run.run",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, ".api.functions"), __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
