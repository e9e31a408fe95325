"""Variational Bayes (Bishop 10.2), with a `Mixture` as the whole posterior.

The means are mₖ, the vars E[Λₖ]⁻¹ and the priors E[πₖ]. The priors give back each cluster's
count Nₖ, and from that follow αₖ = α₀ + Nₖ, βₖ = β₀ + Nₖ and νₖ = ν₀ + Nₖ, with ν₀ = D.
The share of any noise is a plain estimate, with no prior.
"""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from .mixture import Mixture

_BETA = 1.0  # β₀: the prior's mean weighs as much as one point


@dataclass(frozen=True)
class Dirichlet:
    """The prior of the clusters' shares, with the number of points that it is set against."""

    concentration: float
    total_weight: float

    def counts(self, mixture: Mixture) -> Floats:
        whole = self.total_weight * (1 - mixture.noise_prior)
        whole += mixture.clusters * self.concentration
        return (mixture.priors * whole - self.concentration).clip(min=0)

    def penalties(self, mixture: Mixture) -> Floats:
        """What the posterior's doubt adds to a cluster's −log(prior × density), for any point."""
        counts, size = self.counts(mixture), mixture.dimensions
        expected = self._log_shares(counts) + _log_det_excess(counts, size) / 2
        # A prior of 0 is unreachable as it is.
        logs = np.log(mixture.priors, out=np.zeros_like(counts), where=~mixture.empty)
        return np.asarray(logs - expected + size / (_BETA + counts) / 2)

    def divergence(self, counts: Floats) -> float:
        """KL(q(π) ‖ p(π))."""
        from scipy.special import gammaln

        alphas, prior = self.concentration + counts, self.concentration
        norms = gammaln(alphas.sum()) - gammaln(prior * len(counts))
        norms -= (gammaln(alphas) - gammaln(prior)).sum()
        return float(norms + counts @ self._log_shares(counts))

    def _log_shares(self, counts: Floats) -> Floats:
        from scipy.special import digamma

        alphas = self.concentration + counts
        return np.asarray(digamma(alphas) - digamma(alphas.sum()))


@dataclass(frozen=True, eq=False)
class Prior:
    """`mean` is m₀ and `scatter` is W₀⁻¹."""

    dirichlet: Dirichlet
    mean: Floats
    scatter: Floats

    def updated(self, moments: Mixture) -> tuple[Mixture, Floats]:
        """The posterior after points with these moments, and the νₖ that its vars rest on."""
        counts = moments.shares * self.dirichlet.total_weight
        offsets, betas = moments.means - self.mean, _BETA + counts
        spreads = moments.vars + _outer(offsets) * (_BETA / betas)[:, None, None]
        freedoms, alphas = moments.dimensions + counts, self.dirichlet.concentration + counts
        return moments.replace(
            means=self.mean + offsets * (counts / betas)[:, None],
            vars=(self.scatter + counts[:, None, None] * spreads) / freedoms[:, None, None],
            priors=alphas / alphas.sum(),
        ), freedoms

    def divergence(self, mixture: Mixture) -> float:
        """KL(q(π, μ, Λ) ‖ p(π, μ, Λ)): what the bound charges for the posterior."""
        from scipy.special import gammaln

        counts, size = self.dirichlet.counts(mixture), mixture.dimensions
        freedoms, shrinkage = size + counts, _BETA / (_BETA + counts)
        deviations = np.sqrt(self.scatter.diagonal())
        units = np.outer(deviations, deviations)  # so that the columns' scales cost no digits
        vars, scatter = mixture.vars / units, self.scatter / units
        spreads = scatter + _BETA * _outer((mixture.means - self.mean) / deviations)
        misfits = np.linalg.solve(vars, spreads).trace(axis1=1, axis2=2)
        log_ratios = np.linalg.slogdet(vars)[1] - np.linalg.slogdet(scatter)[1]
        gammas = gammaln(_halves(counts, size)) - gammaln(_halves(np.zeros(1), size))
        twice = (
            misfits
            + size * (shrinkage - 1 - np.log(shrinkage))
            + size * (log_ratios + size * np.log(freedoms) - freedoms)
            + counts * (_log_det_excess(counts, size) + size * np.log(freedoms / 2))
        )
        return float(twice.sum() / 2 - gammas.sum()) + self.dirichlet.divergence(counts)


def _outer(rows: Floats) -> Floats:
    return rows[:, :, None] * rows[:, None]


def _halves(counts: Floats, size: int) -> Floats:
    """(νₖ + 1 − i) / 2 for i from 1 to D, K×D."""
    return np.asarray((counts[:, None] + np.arange(1, size + 1)) / 2)


def _log_det_excess(counts: Floats, size: int) -> Floats:
    """E[log |Λₖ|] − log |E[Λₖ]|."""
    from scipy.special import digamma

    digammas = digamma(_halves(counts, size)).sum(axis=1)
    return np.asarray(digammas - size * np.log((size + counts) / 2))
