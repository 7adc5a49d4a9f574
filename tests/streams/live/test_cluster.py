"""Three brokers, so that partitions and the group's coordinator change leader while events flow."""

import signal

import pytest
from confluent_kafka.admin import AdminClient

from deploy.local_stack import Kafka
from rolecall.live.settings import LiveSettings
from tests.services import PATIENCE, wait_until
from tests.streams.live.harness import Traffic

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1800)]


@pytest.fixture
def brokers(stack, tmp_path):
    """The first is also the only controller, so it must stay up."""
    nodes = [Kafka(tmp_path / str(number)) for number in range(3)]
    for number, node in enumerate(nodes, 1):
        node.cluster_id = nodes[0].cluster_id
        node.properties |= {"node.id": number, "offsets.topic.replication.factor": 3, "min.insync.replicas": 2}
        if number > 1:
            node.properties |= {
                "process.roles": "broker",
                "listeners": f"CLIENT://{node.address}",
                "controller.quorum.voters": nodes[0].properties["controller.quorum.voters"],
            }
    try:
        for node in nodes:
            node.start()
        yield nodes
    finally:
        for node in nodes:
            node.stop()


@pytest.fixture
def live_settings(stack, brokers):
    addresses = ",".join(broker.address for broker in brokers)
    return LiveSettings(kafka=addresses, redis=stack.redis.url, prefix="cluster", partitions=4)


def test_brokers_fail_one_at_a_time(brokers, start_worker, traffic, outsider):
    admin = AdminClient(outsider.config)

    def is_in_sync():
        topics = admin.list_topics(timeout=PATIENCE).topics.values()
        return all(len(partition.isrs) == 3 for topic in topics for partition in topic.partitions.values())

    workers = [start_worker(*Traffic.FLAGS) for _ in range(2)]
    with traffic:
        for broker, how in ((brokers[1], signal.SIGKILL), (brokers[2], signal.SIGTERM), (brokers[1], signal.SIGTERM)):
            broker.stop(how)
            traffic.wait_for_labels()
            broker.start()
            wait_until(is_in_sync, "the replicas to catch up")
    assert all(worker.process.poll() is None for worker in workers)
