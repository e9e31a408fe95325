"""Step through K-means, Viterbi-EM and soft EM, in a window or from code."""

from .api import explore, fit, viterb
from .engine.errors import InputError
from .engine.model.mixture import Mixture
from .engine.result import Result
from .engine.run import Run
from .version import __version__

__all__ = ["InputError", "Mixture", "Result", "Run", "__version__", "explore", "fit", "viterb"]
