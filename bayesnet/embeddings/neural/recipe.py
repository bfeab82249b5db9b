"""The settings that tell one neural link predictor from another."""

from typing import NamedTuple

DECODERS = ("pairs", "distmult", "complex", "transe")


class Encoder(NamedTuple):
    shares: str = "mean"  # or "symmetric", "attention", or "weighted attention", which sees a tie's weight
    by_direction: bool = True  # whether incoming and outgoing ties are two relations
    loops: bool = False  # whether a node sends to itself, in place of a transform of its own
    activation: str = "relu"


class Recipe(NamedTuple):
    encoder: Encoder
    decoder: str
    dimensions: int
    layers: int
    learning_rate: float
    weight_decay: float
    steps: int
    batch: int
    negatives: int
    patience: int  # in rounds of steps

    @property
    def sees_pairs(self) -> bool:
        return self.decoder == "pairs"
