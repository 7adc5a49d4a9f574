import pytest

from rolecall.errors import RolecallError
from rolecall.live.kafka import connection_options
from rolecall.live.layout import connect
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
