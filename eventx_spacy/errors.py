"""The errors and warnings that eventx raises on purpose."""


class EventxError(ValueError):
    """Something that the user can put right. The command line shows it with no traceback."""


class GoldWarning(UserWarning):
    """Some gold labels cannot be represented by a component, so it cannot learn them."""
