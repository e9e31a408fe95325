"""What a fit says about its data: profiles, other columns, cut-offs, and how far to trust it."""
