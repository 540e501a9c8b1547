from tests.verdicts.conftest import any_rig, rig  # noqa: F401
