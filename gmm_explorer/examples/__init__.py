"""The bundled data sets and scenes."""
