import pytest

from rolecall.errors import RolecallError
from rolecall.live.kafka import connection_options
from rolecall.live.redis_connection import connect
from rolecall.live.settings import LiveSettings


def test_no_secret_shows():
    settings = LiveSettings(
        redis="rediss://ada:hunter2@cache:6380/1?password=hunter2",
        redis_password="hunter2",
        sasl_username="ada",
        sasl_password="hunter2",
    )
    assert "hunter2" not in repr(settings)
    assert settings.redis_address == "cache:6380"


@pytest.mark.parametrize(
    "given",
    [
        {"redis": "cache:6379"},
        {"redis": "redis://:hunter2/x@cache"},
        {"redis": "redis://ada:123#hunter2@cache"},
        {"redis": "redis+sentinel://:hunter2@one:26379,two:26379"},
        {"redis": "redis+sentinel://:hunter2@one:26379,/talks"},
        {"redis": "redis+sentinel://:hunter2@one:port/talks"},
        {"kafka": "ada:hunter2@broker:9092"},
        {"kafka": "broker:99999"},
        {"kafka": ""},
        {"redis": "redis://cache?pasword=hunter2"},
        {"prefix": "a:b"},
        {"prefix": "*"},
        {"input_topic": "rolecall.labels"},
        {"sasl_password": "hunter2"},
        {"sasl_mechanism": "hunter2"},
    ],
)
def test_a_mistake_is_refused_without_repeating_a_secret(given):
    with pytest.raises(RolecallError) as refusal:
        connect(LiveSettings(**given))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("tls", "protocol"), [(None, "SASL_SSL"), (False, "SASL_PLAINTEXT")])
def test_a_password_travels_in_the_clear_only_on_request(tls, protocol):
    settings = LiveSettings(sasl_username="ada", sasl_password="hunter2", kafka_tls=tls)
    assert connection_options(settings)["security_protocol"] == protocol


def test_a_sentinel_url_gives_the_sentinels_and_how_to_reach_the_primary():
    settings = LiveSettings(redis="rediss+sentinel://ada:hunter2@one,[::1]:5000/talks/3", sentinel_password="lookout")
    pool = connect(settings).connection_pool
    assert (settings.sentinels, pool.service_name) == ([("one", 26379), ("::1", 5000)], "talks")
    expected = {"username": "ada", "password": "hunter2", "db": 3, "ssl_check_hostname": True}
    assert pool.connection_kwargs.items() >= expected.items()
    assert pool.sentinel_manager.sentinel_kwargs.items() >= {"ssl": True, "password": "lookout"}.items()
