import os

import pytest
from hypothesis import HealthCheck, settings

from rolecall.engine.warming import warm_up
from rolecall_models.model import Model

pytest_plugins = ["tests.manual", "tests.services"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own settings must not reach the commands under test.
for variable in [name for name in os.environ if name.startswith("ROLECALL_")]:
    del os.environ[variable]
os.environ["CHECK_PINNED_KERNELS"] = "1"


@pytest.fixture(scope="session")
def model():
    """The bundled model, with its kernels compiled."""
    bundled = Model.load()
    warm_up(bundled)
    return bundled
