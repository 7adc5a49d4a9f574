"""Fixtures for tests on real Kafka and Redis. The services are the tests' own, whatever the environment names."""

import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
import uuid

import pytest

from deploy.local_stack import Stack, free_port, what_is_missing
from rolecall.live.settings import LiveSettings

# Long enough for a busy machine. A test that passes never waits it out.
PATIENCE = 150
ROLECALL = [sys.executable, "-m", "rolecall"]


def wait_until(condition, what="the condition", seconds=PATIENCE):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def environment(settings):
    """The variables that point a command at these services and no others."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROLECALL_")}
    ours = {f"ROLECALL_{name.upper()}": str(value) for name, value in vars(settings).items() if value is not None}
    return inherited | ours


class WorkerProcess:
    """A `rolecall worker`, with its log in a file."""

    def __init__(self, settings, log_path, flags=(), program=ROLECALL):
        self.port, self.log_path = free_port(), log_path
        command = [*program, "worker", "--web-port", str(self.port), *map(str, flags)]
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(command, env=environment(settings), stdout=log, stderr=log)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def get(self, path):
        """The status and body of one of its pages. The status is None if nothing answers."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as response:
            return response.code, response.read().decode()
        except OSError:
            return None, ""

    def metric(self, name):
        """The sum of a metric's samples."""
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith((f"{name} ", f"{name}{{")))

    def wait_until_ready(self):
        def is_ready():
            assert self.process.poll() is None, f"the worker ended:\n{self.log}"
            return self.get("/ready")[0] == 200

        wait_until(is_ready, "the worker to be ready")
        return self

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)


@pytest.fixture(scope="session")
def stack():
    """Kafka and Redis for the whole run, as `stack.kafka` and `stack.redis`."""
    if missing := what_is_missing():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the live tests cannot run: {missing}")
    with Stack() as services:
        yield services


@pytest.fixture
def live_settings(stack):
    """Settings with a prefix that no other test uses."""
    stack.redis.start()
    stack.kafka.start()
    prefix = f"test-{uuid.uuid4().hex[:8]}"
    return LiveSettings(kafka=stack.kafka.address, redis=stack.redis.url, prefix=prefix, partitions=4)


@pytest.fixture
def start_worker(live_settings, tmp_path):
    """`start_worker(*flags)` starts a worker, which is killed after the test. Call its `wait_until_ready` if needed."""
    workers = []

    def start(*flags, settings=live_settings, program=ROLECALL):
        workers.append(WorkerProcess(settings, tmp_path / f"worker-{len(workers)}.log", flags, program))
        return workers[-1]

    yield start
    for worker in workers:
        worker.stop()
        print(f"--- {worker.log_path.name} ---\n{worker.log[-6000:]}")
