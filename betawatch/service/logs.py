"""The service's log."""

import logging
import time


def start_logging(least: int = logging.INFO) -> None:
    """Our own lines to stderr. Libraries stay quiet: their lines can hold URLs with secrets in them."""
    handler = logging.StreamHandler()
    handler.setLevel(least)
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    formatter.converter = time.gmtime
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.CRITICAL, handlers=[handler])
    for name, level in {"betawatch": "INFO", "stream": "INFO", "storage": "INFO", "uvicorn.error": "ERROR"}.items():
        logging.getLogger(name).setLevel(level)
