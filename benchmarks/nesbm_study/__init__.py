"""The NE-SBM paper's study: three kinds of simulated network, then World Trade."""
