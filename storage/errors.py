"""The ways in which the database says no, sorted by what the caller should do next."""


class StorageError(Exception):
    """The database cannot be used as it is set up. The message names the cause and holds no password."""


class Unavailable(StorageError):
    """The database is away, locked or full. Wait and try again; an interrupted commit may have gone through."""


class Full(Unavailable):
    """The disk would not take a write. A smaller one may still go through."""


class Conflict(Unavailable):
    """The transaction lost a race and was rolled back. It can be run again at once."""


class Refused(StorageError):
    """The database will never take this data."""


class Unfinished(Exception):
    """A migration has converted a piece. Commit that, and run it again."""


class Fenced(Exception):
    """Another process has done or taken over this work, so the transaction was rolled back."""
