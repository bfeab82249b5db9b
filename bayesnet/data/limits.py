"""The sizes past which input is refused, before memory is set aside for it."""

from bayesnet.errors import InputError

MAX_NODES = 20_000_000
MAX_CELLS = 200_000_000
MAX_BYTES = 2**30
MAX_DENSE_NODES = 50_000


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"{count:,} {what} is more than the limit of {limit:,}. "
            "Check that the number is right, or work on a part of the network."
        )
