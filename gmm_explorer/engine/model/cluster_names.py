"""What the user calls the clusters of a run, and the colours chosen for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

LONGEST_NAME = 80


@dataclass(frozen=True)
class ClusterNames:
    """Both tuples go by cluster, and may be short. "" leaves a cluster its number or usual colour.

    Clusters with the same name form one segment, which counts as one cluster.
    """

    names: tuple[str, ...] = ()
    colours: tuple[str, ...] = ()

    def name(self, cluster: int) -> str:
        return self.names[cluster] if cluster < len(self.names) else ""

    def colour(self, cluster: int) -> str:
        return self.colours[cluster] if cluster < len(self.colours) else ""

    def title(self, *clusters: int) -> str:
        """Of a cluster or a segment: “2”, or “2+3 regulars”."""
        return f"{'+'.join(str(k + 1) for k in clusters)} {self.name(clusters[0])}".strip()

    def leader(self, cluster: int) -> int:
        """The first cluster of its segment, whose colour it takes."""
        return self.names.index(name) if (name := self.name(cluster)) else cluster

    def segment(self, cluster: int, clusters: int) -> tuple[int, ...]:
        name = self.name(cluster)
        return tuple(k for k in range(clusters) if self.name(k) == name) if name else (cluster,)

    def listed(self, clusters: int, groups: int) -> list[int]:
        """The groups that rows are given to: each leader, and then any noise."""
        return [k for k in range(groups) if k == clusters or self.leader(k) == k]

    def segments(self, clusters: int) -> list[tuple[int, ...]]:
        found: dict[int, list[int]] = {}
        for k in range(clusters):
            found.setdefault(self.leader(k), []).append(k)
        return [tuple(members) for members in found.values()]

    def named(self, cluster: int, name: str) -> "ClusterNames":
        return replace(
            self, names=_with(self.names, cluster, " ".join(name.split())[:LONGEST_NAME])
        )

    def coloured(self, cluster: int, colour: str) -> "ClusterNames":
        return replace(self, colours=_with(self.colours, self.leader(cluster), colour))

    def taking(self, order: Sequence[int]) -> "ClusterNames":
        return ClusterNames(_trimmed(map(self.name, order)), _trimmed(map(self.colour, order)))


def _with(texts: tuple[str, ...], at: int, text: str) -> tuple[str, ...]:
    return _trimmed([*texts[:at], *[""] * (at - len(texts)), text, *texts[at + 1 :]])


def _trimmed(texts: Iterable[str]) -> tuple[str, ...]:
    """So that namings that mean the same are equal."""
    return tuple(dropwhile("".__eq__, list(texts)[::-1]))[::-1]
