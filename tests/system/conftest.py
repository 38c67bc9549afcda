import pytest
from processes import Site

pytest.register_assert_rewrite("bridge_suite")


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def profile():
    """For `broker`, `service` and `client`. Unless a test sets it, the snapshot picks one."""
    return ""


@pytest.fixture
def broker(site, profile):
    """A client of a broker that has Redis, and no worker yet."""
    site.start_redis()
    client = site.start_broker()
    client.profile = profile
    return client


@pytest.fixture
def service(site, broker):
    """The same, with a worker."""
    site.worker = site.start_worker()
    return broker


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    """A whole service, for the tests of one file that leave it unharmed."""
    with Site(tmp_path_factory.mktemp("shared")) as site:
        site.start_redis()
        site.start_broker()
        site.start_worker()
        yield site


@pytest.fixture
def client(shared_site, profile):
    client = shared_site.connect()
    client.profile = profile
    return client


@pytest.fixture
def pool(request):
    """A pool's name that no other test uses."""
    return request.node.name
