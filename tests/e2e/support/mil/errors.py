"""How a model is refused."""


class Invalid(Exception):
    """The model breaks a rule."""


def require(condition, message):
    if not condition:
        raise Invalid(message)
