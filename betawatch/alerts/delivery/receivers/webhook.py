"""A POST of the alert's JSON, signed as Standard Webhooks specifies."""

import hmac
from base64 import b64encode
from collections.abc import Sequence

import msgspec

from betawatch.alerts.delivery.posting import Poster, post
from betawatch.alerts.listing import AlertDocument


class Webhook(Poster):
    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        for alert in alerts:
            body, message_id, timestamp = msgspec.json.encode(alert), f"{alert.id}-{alert.state}", str(int(now))
            headers = {"webhook-id": message_id, "webhook-timestamp": timestamp}
            if key := self.options.signing_key():
                signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
                headers["webhook-signature"] = f"v1,{b64encode(signature).decode()}"
            post(self.client, self.options.url.get_secret_value(), body, now, headers)


RECEIVER = Webhook
