"""Talking to a running service.

This folder is also installed alone, as `betawatch_client`. So its imports are relative, and it needs only httpx and
msgspec.
"""

from .client import Client

__all__ = ["Client"]
