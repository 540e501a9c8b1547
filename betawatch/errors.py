"""Mistakes that the person asking can mend. The command line exits with 2; HTTP answers 4xx."""


class BadInput(ValueError):
    """The message names the cause and the mend."""


class UnknownName(BadInput):
    """No such experiment, model or segment."""


class Declined(BadInput):
    """The request is well formed, but the gate or the experiment's state is against it. Status 1, or 409."""


class Questioned(Declined):
    """A change that may be a mistake. It goes through if it is asked for again with the parameters in `confirm`."""

    def __init__(self, message: str, **confirm: int) -> None:
        super().__init__(message)
        self.confirm = confirm
