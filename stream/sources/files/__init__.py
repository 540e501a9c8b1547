"""Files as a source of events: tables, JSON and evaluation logs."""
