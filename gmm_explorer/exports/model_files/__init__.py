"""A model as a file: each format's reader beside its writer."""
