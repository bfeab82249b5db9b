"""The paper's Algorithm 1, with its errors corrected: the reference that the default sampler is held to."""
