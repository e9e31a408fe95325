"""What a fit amounts to, and how it is applied and checked."""
