"""One module for each kind of alert that `settings.alerts.KINDS` names. Each has a `KIND`."""
