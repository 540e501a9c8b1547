"""What makes ingestion exact: positions, idempotency keys, rejects and counters."""
