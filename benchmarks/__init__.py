"""Measurements of speed, convergence and prediction. Run each as `python -m benchmarks.<name>`."""
