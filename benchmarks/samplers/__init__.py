"""The samplers that `benchmarks.ess` compares, each timed in the same way."""
