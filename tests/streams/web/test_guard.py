import pytest

from rolecall.errors import RolecallError
from rolecall.web.guard import Guard

LOCAL = {"Host": "localhost:8700"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "monitor.example", "localhost.example"])
@pytest.mark.parametrize("token", [None, ""])
def test_only_loopback_is_bound_without_a_token(host, token):
    with pytest.raises(RolecallError, match="needs --token"):
        Guard(host, token)


@pytest.mark.parametrize(
    ("token", "names", "reason"),
    [
        (None, ["monitor.example"], "needs --token"),
        ("two words", [], "no spaces"),
        ("t", ["https://a/"], "takes a name"),
    ],
)
def test_settings_that_cannot_work_safely_are_refused(token, names, reason):
    with pytest.raises(RolecallError, match=reason):
        Guard("127.0.0.1", token, names)


@pytest.mark.parametrize(
    ("host", "by_default", "when_shared"),
    [
        ("localhost:9000", True, True),
        ("127.0.0.1", True, True),
        ("[::1]:8700", True, True),
        ("192.0.2.7:8700", False, True),
        ("Monitor.Example", False, True),
        ("elsewhere.example", False, False),
        ("127.0.0.1.elsewhere.example", False, False),
        ("elsewhere.example@localhost", False, False),
        ("", False, False),
    ],
)
def test_which_hosts_are_answered(host, by_default, when_shared):
    assert (Guard("127.0.0.1").check_host({"Host": host}) is None) == by_default
    assert (Guard("0.0.0.0", "secret", ["monitor.example"]).check_host({"Host": host}) is None) == when_shared


@pytest.mark.parametrize("origin", ["http://localhost:3000", "http://elsewhere.example", "null", ""])
def test_another_origin_is_refused_even_on_this_machine(origin):
    assert Guard("127.0.0.1").check_api(LOCAL | {"Origin": origin}).status == 403


def test_the_origin_may_be_a_proxy_that_rewrites_the_host():
    headers = LOCAL | {"Origin": "https://monitor.example", "Authorization": "Bearer secret"}
    assert Guard("127.0.0.1", "secret", ["monitor.example"]).check_api(headers) is None


@pytest.mark.parametrize("given", ["", "Bearer ", "Bearer secre", "Bearer sécret", "Basic secret", "secret"])
def test_only_the_token_opens_the_api(given):
    assert Guard("127.0.0.1", "secret").check_api(LOCAL | {"Authorization": given}).status == 401
