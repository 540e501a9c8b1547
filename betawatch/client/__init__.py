"""Talking to a running service. It is imported into model servers, so it loads no database, Kafka or statistics."""
