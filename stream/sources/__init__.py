"""Where events come from: Kafka, OpenTelemetry and files."""
