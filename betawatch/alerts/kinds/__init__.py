"""One module for each kind of alert.

To add one, write a module whose `KIND` has a function that yields what should be firing, and give its name and severity
in `betawatch.settings.alerts.KINDS`. Let it fire on stronger evidence than it needs to stay, so that it does not flap.
"""
