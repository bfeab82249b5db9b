"""What bayesnet raises and warns of."""


class InputError(ValueError):
    """A mistake in the user's data or arguments. The message names the cause and the fix."""


class DataNotice(UserWarning):
    """A choice made on the user's behalf about their data, with the way to override it."""


class ConvergenceWarning(UserWarning):
    """The chains did not agree by the time sampling stopped."""
