"""Sampling whose cost grows with the ties, and not with the pairs."""
