import os

from hypothesis import HealthCheck, settings

IS_LONG = bool(os.environ.get("LONG_FAULTS"))


def rounds(quick, long):
    return long if IS_LONG else quick


def examples(quick, long, **more):
    return settings(
        max_examples=rounds(quick, long),
        derandomize=not IS_LONG,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )
