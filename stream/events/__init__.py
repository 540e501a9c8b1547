"""From bytes to checked events. No I/O."""
