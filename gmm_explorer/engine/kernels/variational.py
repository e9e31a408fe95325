"""Variational Bayes (Bishop 10.2), with a model as the whole posterior.

The means are mₖ, the vars E[Λₖ]⁻¹ and the priors E[πₖ]. The priors give back each cluster's
count Nₖ, and from that follow αₖ = α₀ + Nₖ, βₖ = 1 + Nₖ and νₖ = D + Nₖ.
The share of any noise is a plain estimate, with no prior.
"""

import math
from typing import Any

from ...core.arrays import Floats
from .compiler import MATRIX, ONE_RUN, SLAB, copy, helper, kernel
from .layout import MEAN, NOISE, PRIOR_MEAN, PRIOR_ROOT, SCALARS, UNREACHABLE


@helper
def _digamma(x: float) -> float:
    total = 0.0
    while x < 12:
        total, x = total - 1 / x, x + 1
    z = 1 / (x * x)
    series = z * (1 / 12 - z * (1 / 120 - z * (1 / 252 - z * (1 / 240 - z / 132))))
    return total + math.log(x) - 0.5 / x - series


@kernel(SLAB, SLAB, MATRIX, ONE_RUN)
def posterior_moments(moments: Floats, aim: Floats, columns: Floats, run: Any) -> None:
    """The moments once the prior has had its say. They weigh νₖ in what clusters share."""
    copy(aim, moments)
    size, whole = columns.shape[1], run.weight * (1 - moments[0, NOISE, 0])
    for k in range(len(aim)):
        count = moments[k, SCALARS, 0] * whole
        aim[k, SCALARS, 0] = (size + count) / (len(aim) * size + whole)
        for i in range(size):
            offset = moments[k, MEAN, i] - columns[PRIOR_MEAN, i]
            aim[k, MEAN, i] = columns[PRIOR_MEAN, i] + offset * count / (1 + count)
            for j in range(0 if run.orientation else i, i + 1):
                other = moments[k, MEAN, j] - columns[PRIOR_MEAN, j]
                entry = count * (moments[k, i, j] + offset * other / (1 + count))
                for a in range(j + 1):
                    entry += columns[PRIOR_ROOT + i, a] * columns[PRIOR_ROOT + j, a]
                aim[k, i, j] = aim[k, j, i] = entry / (size + count)


@kernel(SLAB, SLAB, ONE_RUN)
def posterior_priors(moments: Floats, model: Floats, run: Any) -> None:
    whole = run.weight * (1 - moments[0, NOISE, 0])
    for k in range(len(model)):
        alpha = run.concentration + moments[k, SCALARS, 0] * whole
        model[k, SCALARS, 0] = alpha / (len(model) * run.concentration + whole)


@kernel(SLAB, SLAB, MATRIX, ONE_RUN)
def charge_posterior(model: Floats, factors: Floats, columns: Floats, run: Any) -> float:
    """Adds the posterior's uncertainty to each cluster's penalty. Gives its divergence from the
    prior, if `columns` holds one."""
    size, prior, counts = columns.shape[1], run.concentration, 0.0
    whole = run.weight * (1 - model[0, NOISE, 0]) + len(model) * prior
    for k in range(len(model)):
        counts += max(0.0, model[k, SCALARS, 0] * whole - prior)
    alphas = counts + len(model) * prior
    total = math.lgamma(alphas) - math.lgamma(len(model) * prior)
    for k in range(len(model)):
        count = max(0.0, model[k, SCALARS, 0] * whole - prior)
        log_share, digammas = _digamma(prior + count) - _digamma(alphas), 0.0
        for i in range(1, size + 1):
            digammas += _digamma((count + i) / 2)
            total += math.lgamma(i / 2) - math.lgamma((count + i) / 2)
        if factors[k, SCALARS, 0] < UNREACHABLE:
            excess = digammas - size * math.log((size + count) / 2)
            expected = log_share + (excess - size / (1 + count)) / 2
            factors[k, SCALARS, 0] += math.log(model[k, SCALARS, 0]) - expected
        total += count * (log_share + digammas / 2)
        total += math.lgamma(prior) - math.lgamma(prior + count)
        own = math.log(1 + count) - count / (1 + count) + size * math.log(size + count)
        total += size * (own - size - count) / 2
        for a in range(size if len(columns) > PRIOR_MEAN else 0):
            total -= size * math.log(2**0.5 * factors[k, a, a] * columns[PRIOR_ROOT + a, a])
            shift = 0.0
            for j in range(a + 1):
                shift += factors[k, a, j] * (model[k, MEAN, j] - columns[PRIOR_MEAN, j])
                entry = 0.0
                for i in range(j, a + 1):
                    entry += factors[k, a, i] * columns[PRIOR_ROOT + i, j]
                total += entry * entry
            total += shift * shift
    return float(total)
