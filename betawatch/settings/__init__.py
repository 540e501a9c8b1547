"""Every setting, with its default and its check."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, Self

from pydantic import Field, PrivateAttr, SecretStr, model_validator

from betawatch.durations import Duration
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.http import HttpOptions
from betawatch.settings.receivers import ReceiverOptions
from betawatch.settings.table import Options, merged
from stream.events.limits import Limits
from stream.sources.kafka.options import KafkaOptions
from stream.sources.otlp.options import OtlpOptions


class RetentionOptions(Options):
    examples: Duration = 30 * 86400.0
    minutes: Duration = 30 * 86400.0
    hours: Duration = 90 * 86400.0
    rejects: Duration = 30 * 86400.0


class Settings(Options):
    database: SecretStr = SecretStr("betawatch.db")
    interval: Duration = Field(5.0, ge=0.05)
    http: HttpOptions = HttpOptions()
    kafka: KafkaOptions = KafkaOptions()
    otlp: OtlpOptions = OtlpOptions()
    defaults: ExperimentOptions = ExperimentOptions()
    experiments: dict[str, ExperimentOptions] = Field(default_factory=dict)
    notify: tuple[ReceiverOptions, ...] = ()
    retention: RetentionOptions = RetentionOptions()
    limits: Limits = Limits()
    _globs: Sequence[str] | None = PrivateAttr(None)
    _is_finished: bool = PrivateAttr(False)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_defaults(cls, given: Any) -> Any:
        defaults, experiments = given.get("defaults"), given.get("experiments")
        if not isinstance(defaults, dict) or not isinstance(experiments, dict):
            return given
        filled = {name: merged(defaults, own) if isinstance(own, dict) else own for name, own in experiments.items()}
        return {**given, "experiments": filled}

    def experiment(self, name: str) -> ExperimentOptions:
        """This process's layer alone. `experiments.layers` has the settings in force."""
        return self.experiments.get(name, self.defaults)

    def limited_to(self, globs: Sequence[str] | None) -> Self:
        """The settings of one request, whose token may know only of some experiments. None is all of them."""
        limited = self.model_copy()
        limited._globs = globs
        return limited

    def for_one_look(self) -> Self:
        """The settings for a test set that will not grow. No file can ask for this, as a service looks many times."""
        finished = self.model_copy()
        finished._is_finished = True
        return finished

    @property
    def is_finished(self) -> bool:
        return self._is_finished

    def covers(self, experiment: str | None) -> bool:
        """None stands for the whole service."""
        if self._globs is None:
            return True
        return experiment is not None and any(fnmatchcase(experiment, glob) for glob in self._globs)
