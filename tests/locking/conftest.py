import pytest

from tests.locking.signing_keys import SigningKeys


@pytest.fixture(scope="session")
def signing_keys(tmp_path_factory):
    return SigningKeys(tmp_path_factory.mktemp("signing_keys"))


@pytest.fixture(autouse=True)
def disable_loopback_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
