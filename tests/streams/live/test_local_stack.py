import socket
import subprocess
import sys

import pytest

from tests.support import ROOT

LOCAL_STACK = [sys.executable, ROOT / "deploy" / "local-stack"]


def test_it_runs_a_command_on_services_that_it_then_stops(stack):
    script = (
        "import os, redis, confluent_kafka.admin as kafka; "
        "brokers, url = os.environ['ROLECALL_KAFKA'], os.environ['ROLECALL_REDIS']; "
        "assert redis.Redis.from_url(url).info()['aof_enabled']; "
        "assert kafka.AdminClient({'bootstrap.servers': brokers}).list_topics(timeout=100).brokers; "
        "print(brokers, url); raise SystemExit(7)"
    )
    done = subprocess.run([*LOCAL_STACK, sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 7, done.stderr
    for address in done.stdout.split():
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))


def test_it_says_what_to_install(tmp_path):
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([*LOCAL_STACK, "true"], env=bare, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "apt-get install default-jre-headless redis-server maven" in done.stderr
