"""The one error that is meant for the user's eyes."""


class GraphgradeError(Exception):
    """A problem the user can put right. Commands print its message, without a traceback."""
