"""Slack, email, PagerDuty and the other services that have an Apprise URL."""

import logging
from contextvars import ContextVar
from typing import Any

import msgspec
import requests
from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from betawatch.alerts.delivery.pagers import calls_of, is_pager
from betawatch.alerts.delivery.posting import open_client, post, retry_after
from betawatch.alerts.delivery.receiver import Messenger, Undelivered
from betawatch.alerts.delivery.wording import body_of, title_of
from betawatch.alerts.incidents import Notice
from betawatch.errors import BadInput
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions

# Their lines quote URLs, and here a URL is the credential.
for _library in ("apprise", "urllib3"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)

_TYPES = {"info": NotifyType.INFO, "warning": NotifyType.WARNING, "critical": NotifyType.FAILURE}
_ANSWERS: ContextVar[list[requests.Response]] = ContextVar("answers")
_BODY_LEFT_BEHIND = {301, 302, 303}  # `requests` follows these with a GET


def _send_and_note(*arguments: Any, _send: Any = requests.Session.send, **options: Any) -> Any:
    response = _send(*arguments, **options)
    _ANSWERS.get([]).append(response)
    return response


# Apprise tells only whether a message went out, and has no hook for the answer, which says how long to wait.
requests.Session.send = _send_and_note  # type: ignore[method-assign]


class AppriseService(Messenger):
    def __init__(self, options: ReceiverOptions, settings: Settings) -> None:
        super().__init__(options, settings)
        asset = AppriseAsset(app_id="betawatch", app_desc="betawatch", async_mode=False)
        every, self._others = Apprise(asset=asset), Apprise(asset=asset)
        if not every.add(options.url.get_secret_value()):
            raise BadInput("Apprise cannot read the url of a receiver; check it with `apprise --dry-run -vv URL`")
        self._pagers = [plugin for plugin in every if is_pager(plugin)]
        self._others.add([plugin for plugin in every if not is_pager(plugin)])

    def send_notice(self, notice: Notice, now: float) -> None:
        for pager in self._pagers:
            with open_client(self.options, verify=pager.verify_certificate) as client:
                for call in calls_of(pager, notice):
                    post(client, call.url, msgspec.json.encode(call.body), now, call.headers)
        if self._others and notice.action != "acknowledge":
            tone = NotifyType.SUCCESS if notice.action == "close" else _TYPES[notice.alerts[0].severity]
            answers: list[requests.Response] = []
            _ANSWERS.set(answers)
            if not self._others.notify(body_of(notice), title_of(notice), tone, body_format=NotifyFormat.TEXT):
                wait = max((retry_after(one.headers.get("retry-after", ""), now) for one in answers), default=0.0)
                raise Undelivered("the service did not accept it; `apprise -vv -b test URL` shows why", wait)
            redirects = (step for answer in answers for step in answer.history)
            if any(step.status_code in _BODY_LEFT_BEHIND and step.request.method == "POST" for step in redirects):
                raise Undelivered("it answered with a redirect, which loses the message, so give the final URL")


RECEIVER = AppriseService
