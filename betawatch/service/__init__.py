"""The running service: its roles, the publisher's round, and shutdown."""
