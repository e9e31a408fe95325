"""The statistics: mixtures, the pass over the data, runs and searches. No files and no Qt."""
