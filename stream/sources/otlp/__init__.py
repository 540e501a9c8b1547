"""OpenTelemetry's evaluation events, as scores."""
