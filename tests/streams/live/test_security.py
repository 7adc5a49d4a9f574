"""TLS, SASL and passwords, against servers that demand them."""

import signal
import subprocess
from dataclasses import replace

import pytest
from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from deploy.local_stack import Kafka, Redis, free_port
from rolecall.live.redis_connection import connect
from rolecall.live.settings import LiveSettings
from tests.services import PATIENCE, WorkerProcess, environment, wait_until
from tests.support import SHOW, run

SECRET = "hunter2/@#secret"
MODULES = "org.apache.kafka.common.security"


def make_certificate(folder, name):
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    paths = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(request + paths, check=True, capture_output=True)
    return certificate, key


@pytest.fixture(scope="module")
def guarded(stack, model, tmp_path_factory):
    """Settings for a Kafka that wants TLS, a client certificate and SASL, and a Redis that wants TLS and a password."""
    folder = tmp_path_factory.mktemp("guarded")
    (certificate, key), (client, client_key) = make_certificate(folder, "server"), make_certificate(folder, "client")
    keystore = folder / "keystore.pem"
    keystore.write_text(key.read_text() + certificate.read_text())

    redis, kafka, address = Redis(folder), Kafka(folder), f"127.0.0.1:{free_port()}"
    redis.command += ["--port", "0", "--tls-port", str(redis.port), "--tls-auth-clients", "no", "--requirepass", SECRET]
    redis.command += ["--tls-cert-file", str(certificate), "--tls-key-file", str(key)]
    kafka.properties["listeners"] += f",GUARDED://{address}"
    kafka.properties["advertised.listeners"] += f",GUARDED://{address}"
    kafka.properties["listener.security.protocol.map"] += ",GUARDED:SASL_SSL"
    listener = {
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "plain.sasl.jaas.config": f'{MODULES}.plain.PlainLoginModule required user_ada="{SECRET}";',
        "scram-sha-512.sasl.jaas.config": f"{MODULES}.scram.ScramLoginModule required;",
        "ssl.client.auth": "required",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": keystore,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": client,
    }
    kafka.properties |= {f"listener.name.guarded.{name}": value for name, value in listener.items()}
    try:
        redis.start()
        kafka.start()
        admin = AdminClient({"bootstrap.servers": kafka.address})
        login = UserScramCredentialUpsertion(
            "ada", ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), SECRET.encode()
        )
        admin.alter_user_scram_credentials([login])["ada"].result(PATIENCE)
        del admin
        yield LiveSettings(
            kafka=address,
            redis=f"rediss://127.0.0.1:{redis.port}",
            partitions=2,
            kafka_ca=certificate,
            kafka_cert=client,
            kafka_key=client_key,
            sasl_username="ada",
            sasl_password=SECRET,
            redis_password=SECRET,
            redis_ca=certificate,
        )
    finally:
        redis.stop()
        kafka.stop()


def test_a_worker_and_a_sender_get_through(guarded, tmp_path):
    worker = WorkerProcess(replace(guarded, sasl_mechanism="SCRAM-SHA-512"), tmp_path / "worker.log")
    try:
        sent = run("send", SHOW, env=environment(guarded))
        assert sent.returncode == 0, sent.stderr
        wait_until(lambda: worker.metric('rolecall_results_total{type="labels"}'), "labels")
    finally:
        assert worker.stop(signal.SIGTERM) == 0
    assert "hunter2" not in worker.log + sent.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sasl_password": "hunter2-wrong"}, "Authentication failed"),
        ({"kafka_ca": None}, "certificate verify failed"),
        ({"redis_password": "hunter2-wrong"}, "invalid username-password"),
        ({"redis_ca": None}, "certificate verify failed"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(guarded, change, cause):
    done = run("send", SHOW, env=environment(replace(guarded, **change)))
    assert done.returncode == 1
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


def test_a_certificate_for_another_host_is_refused(guarded):
    elsewhere = replace(guarded, redis=guarded.redis.replace("127.0.0.1", "localhost"))
    assert connect(elsewhere).connection_pool.connection_kwargs["ssl_check_hostname"], "old releases default to False"
    done = run("send", SHOW, env=environment(elsewhere))
    assert (done.returncode, "not valid for 'localhost'" in done.stderr) == (1, True)
