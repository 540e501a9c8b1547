"""What all receivers have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from betawatch.alerts.incidents import Notice
from betawatch.alerts.listing import AlertDocument
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions


class Undelivered(Exception):
    """The receiver did not accept a message. The text is logged and stored, so it holds no URL and no answer."""

    def __init__(self, cause: str, retry_after: float = 0.0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class Receiver(ABC):
    """One thread uses it at a time."""

    forgets = False  # whether it drops a firing alert that is not sent again every minute

    def __init__(self, options: ReceiverOptions, settings: Settings) -> None:
        self.options = options

    def deliver(self, alerts: Sequence[AlertDocument], now: float) -> None:
        """Return once all are accepted. Raises `Undelivered`, and nothing else."""
        with _without_secrets():
            self.send(alerts, now)

    @abstractmethod
    def send(self, alerts: Sequence[AlertDocument], now: float) -> None: ...

    def close(self) -> None:  # noqa: B027 (not every receiver holds a connection)
        pass


class Messenger(Receiver):
    """A receiver that people read."""

    def tell(self, notice: Notice, now: float) -> None:
        """Return once it is accepted. Raises `Undelivered`, and nothing else."""
        with _without_secrets():
            self.send_notice(notice, now)

    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        for alert in alerts:
            self.send_notice(Notice("close" if alert.resolved_at else "open", [alert], alert.id), now)

    @abstractmethod
    def send_notice(self, notice: Notice, now: float) -> None: ...


@contextmanager
def _without_secrets() -> Iterator[None]:
    try:
        yield
    except Undelivered:
        raise
    except Exception as error:
        # A library's own words may quote the URL.
        raise Undelivered(f"sending failed ({type(error).__name__})") from None


def open_receiver(options: ReceiverOptions, settings: Settings) -> Receiver:
    """Connects on first use. Raises `BadInput` for settings that can never work."""
    module = import_module(f"betawatch.alerts.delivery.receivers.{options.type}")
    receiver: Receiver = module.RECEIVER(options, settings)
    return receiver
