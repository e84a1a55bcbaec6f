import pytest


@pytest.fixture
def lab():
    from support.ros import Lab

    with Lab() as lab:
        yield lab
