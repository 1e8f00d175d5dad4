"""Fixtures for tests on real kernels. Boots are slow: let one session fixture feed many tests."""
import pytest

from harness import Lab


@pytest.fixture(scope="session")
def lab(cache, rdmadiag, tmp_path_factory):
    return Lab(cache, tmp_path_factory.mktemp("lab"), rdmadiag.path)


@pytest.fixture(scope="session", params=["6.1", pytest.param("6.12", marks=pytest.mark.full)])
def kernel_name(request):
    """Runs a test on 6.1 and, under --full, on 6.12."""
    return request.param
