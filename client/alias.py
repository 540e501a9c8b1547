"""The `betawatch` wheel installs this as `betawatch_client.py`, so that one import works with either wheel.

Where both are installed, Python prefers the package to this module, and neither wheel owns a file of the other.
"""

from betawatch.client import Client

__all__ = ["Client"]
