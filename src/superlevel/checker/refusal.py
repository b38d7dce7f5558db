"""How every rule says no."""


class Invalid(Exception):
    """The certificate establishes nothing. The message names the place and the cause."""


def need(condition: bool, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)
