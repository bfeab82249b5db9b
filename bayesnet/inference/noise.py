"""All of a kernel's random numbers from one call: each call to the generator takes long to compile."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array, lax

type Shape = tuple[int, ...]


def draw(key: Array, uniform: Sequence[Shape], normal: Sequence[Shape]) -> tuple[list[Array], list[Array]]:
    """Independent arrays of these shapes: uniform on the open interval (0, 1), and standard normal."""
    totals = [sum(map(math.prod, shapes)) for shapes in (uniform, normal)]
    first, second = lax.split(jax.random.uniform(key, (sum(totals),), minval=2.0**-24), totals)
    # The barrier has the numbers made once, in one vectorised pass, not again wherever they are used.
    first, second = lax.optimization_barrier((first, math.sqrt(2) * lax.erf_inv(2 * second - 1)))
    return _cut(first, uniform), _cut(second, normal)


def _cut(flat: Array, shapes: Sequence[Shape]) -> list[Array]:
    pieces = lax.split(flat, [math.prod(shape) for shape in shapes]) if shapes else []
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def gumbel(uniform: Array) -> Array:
    return -jnp.log(-jnp.log(uniform))
