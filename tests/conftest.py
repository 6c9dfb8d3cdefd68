from pathlib import Path

import pytest
from hypothesis import settings

from support_kit import BadInput, SupportStack, World
from support_kit.llm import from_spec
from support_kit.models.encoder import load_encoder

settings.register_profile("kit", derandomize=True, deadline=None, database=None)
settings.load_profile("kit")

DATA = Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def stack():
    try:
        load_encoder()
    except BadInput as error:
        pytest.fail(f"The tests need the encoder. {error}", pytrace=False)
    return SupportStack(from_spec("recorded"))


@pytest.fixture(scope="session")
def agent(stack):
    return stack.agent()


@pytest.fixture
def harbor():
    """A second store, whose orders and articles no model has seen."""
    return World.from_file(DATA / "harbor_lane.json")
