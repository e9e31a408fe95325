"""Building blocks that know nothing of mixtures."""
