"""Kafka in and out. Importing this package, or its `options`, does not load the Kafka client."""
