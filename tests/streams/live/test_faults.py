"""Faults strike real processes while events flow. After each, the results must be those of a replay."""

import functools
import json
import random
import signal
import threading
import time

import pytest

from tests.services import wait_until
from tests.streams.live import fault_injection
from tests.streams.live.harness import Traffic

QUICK = ("--session-timeout", 2)


@pytest.fixture
def start_worker(start_worker):
    return functools.partial(start_worker, *Traffic.FLAGS)


def wait_until_shared(workers):
    def is_shared():
        shares = [worker.metric("rolecall_partitions") for worker in workers]
        return sum(shares) == 4 and all(shares) and all(worker.get("/ready")[0] == 200 for worker in workers)

    wait_until(is_shared, "the workers to share the partitions")


def wait_until_waiting(worker, service):
    wait_until(lambda: worker.get("/ready")[1].startswith(f"{service} at "), f"the worker to miss {service}")
    assert worker.get("/health")[0] == 200
    assert worker.metric("rolecall_waiting") == 1
    assert any(json.loads(line)["message"].startswith(f"{service} at ") for line in worker.log.splitlines())


def test_a_killed_worker_is_replaced_by_the_other(start_worker, traffic):
    workers = [start_worker(*QUICK), start_worker(*QUICK)]
    with traffic:
        wait_until_shared(workers)
        traffic.wait_for_labels()
        workers[0].stop(signal.SIGKILL)
        wait_until_shared(workers[1:])
        traffic.wait_for_labels()


def test_workers_come_and_go(start_worker, traffic):
    workers = [start_worker()]
    with traffic:
        workers += [start_worker(), start_worker()]
        wait_until_shared(workers)
        while len(workers) > 1:
            traffic.wait_for_labels()
            assert workers.pop(0).stop(signal.SIGTERM) == 0
            wait_until_shared(workers)


@pytest.mark.parametrize("point", ["before-write", "after-write"])
def test_a_worker_frozen_past_its_session_does_no_harm_on_waking(start_worker, traffic, point):
    frozen, other = start_worker(*QUICK, program=fault_injection.program(point, "freeze")), start_worker(*QUICK)
    with traffic:
        wait_until(lambda: "injected" in frozen.log)
        wait_until_shared([other])
        traffic.wait_for_labels()
        frozen.process.send_signal(signal.SIGCONT)
        if point == "before-write":
            wait_until(lambda: frozen.metric("rolecall_fenced_total"), "the stale write to be refused")
        wait_until_shared([frozen, other])
        traffic.wait_for_labels()


@pytest.mark.parametrize("point", fault_injection.POINTS)
def test_a_crash_at_each_step_of_the_commit(start_worker, traffic, point):
    doomed = start_worker(*QUICK, program=fault_injection.program(point, "crash"))
    supervisor = threading.Thread(target=lambda: doomed.process.wait() and start_worker(*QUICK), daemon=True)
    supervisor.start()
    with traffic:
        wait_until(lambda: not supervisor.is_alive(), "the crash")
        traffic.wait_for_labels()
    assert "injected" in doomed.log


@pytest.mark.parametrize("point", fault_injection.POINTS)
def test_an_outage_at_each_step_of_the_commit(start_worker, traffic, point):
    worker = start_worker(program=fault_injection.program(point, "outage"))
    with traffic:
        wait_until(lambda: "a staged failure; waiting" in worker.log)
    assert worker.process.poll() is None


def test_a_fault_of_our_own_ends_the_process_with_a_status(start_worker, traffic):
    faulty = start_worker(*QUICK, program=fault_injection.program("after-write", "bug"))
    with traffic:
        assert wait_until(faulty.process.poll, "the worker to end") == 70
        assert "ZeroDivisionError" in faulty.log
        start_worker(*QUICK)


def test_redis_restarts_and_loses_its_last_writes(stack, start_worker, traffic):
    worker = start_worker()
    with traffic:
        journal = max(stack.redis.folder.rglob("*.incr.aof"))
        kept = journal.stat().st_size
        traffic.wait_for_labels()
        stack.redis.stop()
        with journal.open("r+b") as file:
            file.truncate(kept)
        wait_until_waiting(worker, "Redis")
        stack.redis.start()
        traffic.wait_for_labels()
    assert worker.process.poll() is None


def test_an_emptied_redis_is_rebuilt_from_kafka(start_worker, traffic, outsider):
    worker = start_worker()
    with traffic:
        outsider.redis.flushall()
        wait_until(lambda: worker.metric("rolecall_fenced_total"), "the worker to notice")


def test_the_broker_restarts(stack, start_worker, traffic):
    worker = start_worker()
    with traffic:
        stack.kafka.stop()
        latecomer = start_worker()
        wait_until_waiting(worker, "Kafka")
        wait_until_waiting(latecomer, "Kafka")
        stack.kafka.start()
        wait_until_shared([worker, latecomer])
        traffic.wait_for_labels()


@pytest.mark.soak
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("seed", range(3))
def test_a_long_run_of_faults(stack, start_worker, traffic, outsider, seed):
    chance, workers = random.Random(seed), [start_worker(*QUICK) for _ in range(2)]

    def replace_one(how):
        workers.pop(chance.randrange(len(workers))).stop(how)
        workers.append(start_worker(*QUICK))

    def freeze_one():
        wait_until_shared(workers)
        frozen = chance.choice(workers)
        frozen.process.send_signal(signal.SIGSTOP)
        wait_until_shared([worker for worker in workers if worker is not frozen])
        frozen.process.send_signal(signal.SIGCONT)

    def freeze(service):
        """For longer than any request waits."""
        service.process.send_signal(signal.SIGSTOP)
        time.sleep(20)
        service.process.send_signal(signal.SIGCONT)

    def restart(service):
        service.stop()
        time.sleep(chance.choice([0, 25]))
        service.start()

    faults = [
        lambda: replace_one(signal.SIGKILL),
        lambda: replace_one(signal.SIGTERM),
        freeze_one,
        lambda: restart(stack.redis),
        lambda: restart(stack.kafka),
        lambda: freeze(stack.redis),
        lambda: freeze(stack.kafka),
        outsider.redis.flushall,
    ]
    with traffic:
        for first, second in zip(*(chance.sample(faults, len(faults)) for _ in range(2)), strict=True):
            first()
            second()
            wait_until_shared(workers)
            traffic.wait_for_labels()
