"""Results as HTML: displays for notebooks, and the report. Importing this package loads no JAX."""
