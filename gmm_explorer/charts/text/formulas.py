"""The formulas of the M and the E step, in Matplotlib's mathtext, and one point's own numbers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.fit.algorithms import FIXED_VARIANCE, KMEANS, VARIATIONAL, VITERBI
from ...engine.kernels.layout import UNREACHABLE
from ...engine.model.blocks import BARRED
from ...engine.run.snapshot import Snapshot
from ..base.style import Style
from .wording import number

MOST_CLUSTERS = 4  # of a point's numbers

_SUM = r"{\sum}_n\,"
_OFFSET = r"(x_n-\mu_k)"
_MEAN = rf"\mu_k={_SUM}\gamma_{{nk}}\,x_n\,/\,N_k"
_PRIOR = r"P_k=N_k\,/\,N"
_SIZE = rf"N_k={_SUM}\gamma_{{nk}}"
_SCATTER = rf"\dfrac{{1}}{{N_k}}{_SUM}\gamma_{{nk}}{_OFFSET}{_OFFSET}^\mathsf{{T}}"
_POSTERIOR_MEAN = r"\mu_k=(m_0+N_k\bar{x}_k)/(1+N_k)"
_POSTERIOR_PRIOR = r"P_k\propto\alpha_0+N_k"
_POSTERIOR_SCATTER = r"\dfrac{S_0+N_kS_k+(\bar{x}_k-m_0)(\mu_k-m_0)^\mathsf{T}}{D+N_k}"
_JOINT = r"P_#\,\mathcal{N}(x_n;\mu_#,\mathbf{\Sigma}_#)"  # for a cluster's letter in place of #
_LEVELS = r"{\prod}_d\,\theta_{#d}(x_{nd})"
_PROBABILITY = rf"\theta_{{kd}}(l)={_SUM}\gamma_{{nk}}\,[x_{{nd}}=l]\,/\,N_k"
_SHRUNK = r"\mathbf{\Sigma}_k=(N_kS_k+m\,\mathbf{T}_k)\,/\,(N_k+m)"
_ROUND_JOINT = r"P_#\,\exp(-\Vert x_n-\mu_#\Vert^2/\,2\varepsilon)"


def formulas(snapshot: Snapshot) -> dict[str, tuple[str, str]]:
    """Two lines for "M" and two for "E"."""
    key, model = snapshot.problem.algorithm.key, snapshot.problem.covariance_model
    mixture = snapshot.mixture
    term = _JOINT if mixture.dimensions else "P_#"
    term += rf"\,{_LEVELS}" if mixture.levels else ""
    term = rf"h_{{n#}}\,{term}" if mixture.held.size else term  # 0 where a label bars the cluster
    joint, noisy = term.replace("#", "k"), bool(mixture.noise)

    def covariance(scatter: str) -> str:
        if model.shrunk:
            return _SHRUNK
        if model.key != "full":  # the nearest that the model allows
            scatter = rf"\mathrm{{{model.key}}}\left[{scatter}\right]"
        return rf"\mathbf{{\Sigma}}_k={scatter}"

    def shares(term: str) -> str:
        total = r"{\sum}_j\," + term.replace("#", "j") + (r"+P_0/V" if noisy else "")
        return rf"\gamma_{{nk}}=\dfrac{{{term.replace('#', 'k')}}}{{{total}}}"

    def winner(rule: str) -> tuple[str, str]:
        return rf"k(n)={rule}", rf"\gamma_{{nk}}=[k=k(n)],\quad {_SIZE}"

    first = rf"{_MEAN},\quad {_PRIOR}"
    m_step = first, covariance(_SCATTER)
    if mixture.levels:
        both = rf"{first},\quad {_PROBABILITY}", m_step[1]
        m_step = both if mixture.dimensions else (_PRIOR, _PROBABILITY)
    if key == KMEANS.key:
        nearest = winner(r"\mathrm{argmin}_k\,\Vert x_n-\mu_k\Vert^2")
        return {"M": (_MEAN, r"J={\sum}_{nk}\,\gamma_{nk}\Vert x_n-\mu_k\Vert^2"), "E": nearest}
    if key == VITERBI.key:
        return {"M": m_step, "E": winner(rf"\mathrm{{argmax}}_k\,{joint}")}
    if key == FIXED_VARIANCE.key:
        fixed = r"\mathbf{\Sigma}_k=\varepsilon\,\mathbf{I}"
        return {"M": (first, fixed), "E": (shares(_JOINT if noisy else _ROUND_JOINT), _SIZE)}
    if key == VARIATIONAL.key:
        expected = rf"\gamma_{{nk}}\propto\exp\,\mathbb{{E}}\,[\ln {joint}]"
        return {
            "M": (rf"{_POSTERIOR_MEAN},\ \ {_POSTERIOR_PRIOR}", covariance(_POSTERIOR_SCATTER)),
            "E": (
                expected,
                rf"{_SIZE},\ \mathrm{{mean}}\ \bar{{x}}_k,\ \mathrm{{cov}}\ S_k",
            ),
        }
    return {"M": m_step, "E": (shares(term), _SIZE)}


@dataclass(frozen=True)
class PointNumbers:
    """A small table. Each row begins with its cluster's number, and has that cluster's colour."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    colours: list[str]


def point_numbers(dataset: Dataset, snapshot: Snapshot, style: Style, point: int) -> PointNumbers:
    """How the point came by the attribution on screen, which after an M step is the old one."""
    classifier, values = snapshot.classifier, dataset.points.part(np.array([point]))
    mixture, costs = classifier.mixture, classifier.costs(values)[:, 0]
    shares = classifier.attribute(values).responsibilities[:, 0]
    costs[: mixture.clusters][snapshot.faded & (shares[: mixture.clusters] < 1e-9)] = UNREACHABLE
    leading = np.argsort(costs, kind="stable")[:MOST_CLUSTERS]
    groups = sorted(leading[costs[leading] < BARRED / 2].tolist())
    priors, penalties = np.append(mixture.shares, mixture.noise_prior), None
    if classifier.concentration:
        penalties = costs - replace(classifier, concentration=0).costs(values)[:, 0]

    def factors(k: int) -> list[str]:
        if not classifier.gaussian:
            return [number(costs[k], 4)]
        penalty = 0.0 if penalties is None or k == mixture.clusters else penalties[k]
        log_prior = math.log(priors[k])
        cells = [_from_log(log_prior), "×", _from_log(penalty - costs[k] - log_prior)]
        if penalties is not None:
            return [*cells, "×", _from_log(-penalty)]
        return [*cells, "=", _from_log(-costs[k])]

    if classifier.gaussian:
        headings = ["prior", "", "density", "", "product" if penalties is None else "certainty"]
    else:
        headings = ["squared distance" if (classifier.scale == 1).all() else "squared z-distance"]
    rows = [
        [
            "noise" if k == mixture.clusters else str(k + 1),
            *factors(k),
            "→",
            f"{shares[k]:.3f}" if classifier.soft else f"{shares[k]:.0f}",
        ]
        for k in groups
    ]
    title = "The selected point" + ("" if snapshot.attributed else ", at the last E step")
    colours = [style.key(k, mixture.clusters)[1] for k in groups]
    return PointNumbers(title, ["k", *headings, "", "γ"], rows, colours)


def _from_log(log: float) -> str:
    """A far point's density is too small for a float."""
    if log < -2e5:
        return "0"
    if -6.9 < log < 9:
        return number(math.exp(log), 3)
    power = math.floor(log / math.log(10) + 2e-3)  # so that 9.96 is not shown as 10.0
    return f"{math.exp(log - power * math.log(10)):.1f}e{power}".replace("-", "\N{MINUS SIGN}")
