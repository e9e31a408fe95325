"""What every layer needs: errors, limits, progress, threads and array types."""
