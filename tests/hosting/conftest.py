import pytest

from tests.hosting.space import python_with_only_requirements


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    return python_with_only_requirements(tmp_path_factory.mktemp("environment"))
