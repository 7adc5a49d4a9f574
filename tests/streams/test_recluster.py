import asyncio
import csv
from dataclasses import replace

import pytest

from rolecall import Labels, SpeakerUpdate
from rolecall.events import encode_event
from rolecall.live.client import LiveClient
from rolecall.recluster import find_verdicts
from rolecall_models.clustering.fit import fit_clusters
from rolecall_models.clustering.settings import ClusterSettings
from tests import shows
from tests.services import PATIENCE, environment, wait_until
from tests.support import labels_of, only, parse, run

POOL = 12


def pool(count=POOL):
    return [event for number in range(count) for event in shows.events(number)]


def write(path, events):
    path.write_bytes(b"".join(encode_event(event) + b"\n" for event in events))
    return path


def misjudged(closed):
    return [
        (labels.conversation_id, speaker.speaker, speaker.role)
        for labels in closed
        for speaker in labels.speakers
        if speaker.role != shows.role_of(speaker.speaker)
    ]


def test_revises_shows_keeps_what_was_stated_and_leaves_meetings(tmp_path):
    stated = SpeakerUpdate("show-3", "guest1", role="host")
    write(tmp_path / "a.jsonl", [*pool(), stated])
    write(tmp_path / "b.jsonl", shows.events(50, genre="meeting"))

    done = run("recluster", tmp_path, "--format", "jsonl")

    *revised, meeting = parse(done.stdout)
    assert done.returncode == 0
    assert [(each.status, each.model.labeller) for each in revised] == [("revised", "clusters")] * POOL
    assert [each.revision for each in revised[2:5]] == [2, 3, 2]
    assert misjudged(revised) == [("show-3", "guest1", "host")]
    assert (meeting.genre, meeting.status, meeting.revision) == ("meeting", "provisional", 1)
    assert "not revised: 1 taken for meetings" in done.stderr


def test_a_bad_line_is_reported_and_the_rest_clustered_by_the_method_chosen(tmp_path):
    path = write(tmp_path / "shows.jsonl", pool())
    path.write_bytes(path.read_bytes() + b"{oops\n")

    done = run("recluster", path, "--format", "csv", "--first-stage", "gmm", "--combine", "ipc", "--features", "struct")

    rows = list(csv.DictReader(done.stdout.lstrip("\ufeff").splitlines()))
    assert done.returncode == 1
    assert "shows.jsonl:" in done.stderr
    assert len(rows) == 7 * POOL
    assert [row["role"] for row in rows] == [shows.role_of(row["speaker"]) for row in rows]


def test_refuses_a_pool_too_small(tmp_path):
    done = run("recluster", write(tmp_path / "shows.jsonl", pool(9)))

    assert (done.returncode, done.stdout) == (1, "")
    assert "9 long shows in language en, with soundbites: too few to cluster" in done.stderr


def test_the_order_of_the_shows_makes_no_difference(model):
    closed = [labels_of(shows.events(number), model=model) for number in range(POOL)]

    forward, backward = (find_verdicts(order, ClusterSettings(), print) for order in (closed, closed[::-1]))

    assert list(forward.values()) == list(backward.values())


class Live:
    """A user of one deployment."""

    def __init__(self, settings):
        self.settings = settings

    def close_shows(self, events):
        async def publish():
            async with LiveClient(self.settings) as client:
                await client.publish(events)

        asyncio.run(publish())
        wait_until(lambda: len(self.labels()) == POOL, "the shows to close")

    def labels(self):
        async def read():
            async with LiveClient(self.settings) as client:
                return only(Labels, [summary.latest async for summary in client.conversations()])

        return asyncio.run(read())

    def recluster(self, *flags):
        return run("recluster", *flags, env=environment(self.settings))

    def published_after_reclustering(self, *flags):
        async def listen():
            async with LiveClient(self.settings) as client, asyncio.timeout(PATIENCE):
                assert f"revision: {POOL}" in self.recluster(*flags).stderr
                found = {}
                async for result in client.results():
                    if isinstance(result, Labels) and result.status == "revised":
                        found[result.conversation_id] = result
                    if len(found) == POOL:
                        break
                return list(found.values())

        return asyncio.run(listen())


@pytest.fixture
def live(live_settings):
    return Live(live_settings)


def test_live_shows_labelled_by_clusters_are_revised_once(model, live, start_worker, tmp_path):
    clusters = fit_clusters([shows.example(number) for number in range(100, 112)], model, 0)
    replace(model, labeller="clusters", speakers=clusters).save(tmp_path / "model")
    start_worker("--model", tmp_path / "model").wait_until_ready()
    live.close_shows([SpeakerUpdate("show-3", "guest1", role="host"), *pool(), *shows.events(50)[:5]])

    revised = live.published_after_reclustering()

    assert {labels.revision for labels in revised} == {2}
    assert misjudged(revised) == [("show-3", "guest1", "host")]
    assert "revision: 0" in live.recluster().stderr


def test_live_shows_labelled_by_the_classifier_are_revised_only_on_request(live, start_worker):
    start_worker().wait_until_ready()
    assert "there are none" in live.recluster().stderr
    live.close_shows(pool())

    done = live.recluster()

    assert f"{POOL} that were not labelled by clustering" in done.stderr
    assert "revision: 0" in done.stderr
    revised = live.published_after_reclustering("--revise-all")
    assert ({labels.revision for labels in revised}, misjudged(revised)) == ({2}, [])
