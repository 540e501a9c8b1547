"""Points an alias in MLflow's model registry at the baseline. A model's name is its version there."""

from collections.abc import Sequence

import httpx
import msgspec

from betawatch.alerts.delivery.posting import Poster, post
from betawatch.alerts.delivery.receiver import Undelivered
from betawatch.alerts.listing import AlertDocument


class Mlflow(Poster):
    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        options, base = self.options, httpx.URL(self.options.url.get_secret_value())
        models = f"{base.path.rstrip('/')}/api/2.0/mlflow/registered-models"
        for alert in alerts:
            if alert.details.get("baseline_changed"):
                body = {"name": options.model, "alias": options.alias, "version": alert.details["baseline"]}
                post(self.client, base.copy_with(path=f"{models}/alias"), msgspec.json.encode(body), now)
                continue
            # A test must move nothing, so it only looks the model up.
            answer = self.client.get(base.copy_with(path=f"{models}/get").copy_add_param("name", options.model))
            if not answer.is_success:
                raise Undelivered(f"it answered HTTP {answer.status_code} when asked for the model")


RECEIVER = Mlflow
