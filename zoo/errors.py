"""The error for mistakes that a user can mend."""


class UserError(ValueError):
    """A message that names the cause and the cure; commands print it and exit 2."""
