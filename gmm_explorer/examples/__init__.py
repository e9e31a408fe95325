"""The bundled data sets and lessons."""
