"""Exact, continuously published confidence that one model beats another.

The names exported here are the whole public Python API. Each is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from betawatch.client.client import Client
    from betawatch.comparing.frames import compare
    from betawatch.stats.beta import Beta
    from betawatch.stats.dirichlet import Dirichlet
    from betawatch.stats.independent import prob_greater
    from betawatch.stats.naive_bayes import NaiveBayes
    from betawatch.stats.paired import prob_greater_paired

    __version__: str

__all__ = ["Beta", "Client", "Dirichlet", "NaiveBayes", "__version__", "compare", "prob_greater", "prob_greater_paired"]
_MODULES = {
    "Beta": "stats.beta",
    "Client": "client.client",
    "Dirichlet": "stats.dirichlet",
    "NaiveBayes": "stats.naive_bayes",
    "compare": "comparing.frames",
    "prob_greater": "stats.independent",
    "prob_greater_paired": "stats.paired",
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("betawatch")
    if name not in _MODULES:
        raise AttributeError(f"module 'betawatch' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"betawatch.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
