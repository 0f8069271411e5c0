"""Exceptions and warnings. Their messages are those of the command line."""


class KnotworkError(ValueError):
    """Any of knotwork's errors."""


class UsageError(KnotworkError):
    """The formula or an option is wrong, whatever the data."""


class DataError(KnotworkError):
    """The data or a file cannot be used."""


class KnotworkWarning(UserWarning):
    """A note on the data, the fit or a prediction."""


class ConvergenceWarning(KnotworkWarning):
    """A fit did not meet its tolerances."""
