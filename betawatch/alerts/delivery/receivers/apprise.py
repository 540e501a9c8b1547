"""Slack, email, PagerDuty and the other services that Apprise reaches."""

import logging
from collections.abc import Sequence

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from betawatch.alerts.delivery.receiver import Receiver, Undelivered
from betawatch.alerts.listing import AlertDocument
from betawatch.errors import BadInput
from betawatch.formats import printable
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions

# Their lines quote URLs, and here a URL is the credential.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)

_TYPES = {"info": NotifyType.INFO, "warning": NotifyType.WARNING, "critical": NotifyType.FAILURE}
# Escaping cannot do this job: each service has its own markup, and Apprise restores Slack's mentions after escaping.
_LOOK_ALIKES = str.maketrans(
    {
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        "@": "\N{FULLWIDTH COMMERCIAL AT}",
        "&": "\N{FULLWIDTH AMPERSAND}",
        "[": "\N{FULLWIDTH LEFT SQUARE BRACKET}",
        "]": "\N{FULLWIDTH RIGHT SQUARE BRACKET}",
    }
)


class AppriseService(Receiver):
    def __init__(self, options: ReceiverOptions, settings: Settings) -> None:
        super().__init__(options, settings)
        self._service = Apprise(asset=AppriseAsset(app_id="betawatch", app_desc="betawatch", async_mode=False))
        if not self._service.add(options.url.get_secret_value()):
            raise BadInput("Apprise cannot read the url of a receiver; check it with `apprise --dry-run -vv URL`")

    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        for alert in alerts:
            title = f"{alert.state.capitalize()}: {alert.kind}" + (
                f" in {alert.experiment}" if alert.experiment else ""
            )
            text = f"{alert.resolution} It said: {alert.message}" if alert.resolution else alert.message
            tone = NotifyType.SUCCESS if alert.resolved_at else _TYPES[alert.severity]
            # The names in the link are percent-encoded.
            body = f"{_inert(text)}\n{alert.link}"
            if not self._service.notify(body, _inert(title), tone, body_format=NotifyFormat.TEXT):
                raise Undelivered("the service did not accept it; `apprise -vv -b test URL` shows why")


def _inert(text: str) -> str:
    return printable(text).translate(_LOOK_ALIKES)


RECEIVER = AppriseService
