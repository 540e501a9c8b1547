"""A Kafka topic. Records about one alert share a key, and so keep their order."""

from collections.abc import Sequence

import msgspec

from betawatch.alerts.delivery.receiver import Receiver, Undelivered
from betawatch.alerts.listing import AlertDocument
from betawatch.errors import BadInput
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions
from stream.sources.kafka.output import Output, OutputError


class Topic(Receiver):
    def __init__(self, options: ReceiverOptions, settings: Settings) -> None:
        super().__init__(options, settings)
        if not settings.kafka.bootstrap_servers:
            raise BadInput("a receiver of type kafka needs brokers; set kafka.bootstrap_servers")
        if options.topic in settings.kafka.topics:
            raise BadInput(f"events are read from the topic {options.topic}; give the alerts a topic of their own")
        self._output = Output(settings.kafka)

    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        records = [(alert.identity().encode(), msgspec.json.encode(alert)) for alert in alerts]
        try:
            self._output.send(self.options.topic, records)
        except OutputError as error:
            raise Undelivered(str(error)) from None

    def close(self) -> None:
        self._output.close()


RECEIVER = Topic
