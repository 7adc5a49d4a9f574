import subprocess
import sys

from rolecall import Close, Open, SpeakerUpdate, Utterance
from tests.services import environment, wait_until
from tests.streams.archive.episodes import contents
from tests.streams.live.bench import age
from tests.streams.live.conftest import outsider  # noqa: F401
from tests.support import SHOW, run, utterances_of


def test_collect_catches_up_then_follows_revisions_and_erasures(start_worker, outsider, archive):  # noqa: F811
    def names_saying(query):
        return [hit.name for hit in archive.search.hits(query)]

    start_worker()
    variables, spoken = environment(outsider.settings), utterances_of(SHOW, "early")
    outsider.publish([Open("early", programme="News"), *spoken, Close("early"), Utterance("open", "Still going.")])
    [published] = outsider.wait_for("labels")
    assert "1 added" in run("collect", "--archive", archive.path, "--once", env=variables).stderr
    stored = archive.conversations.get("early")
    assert (stored.labels.id, stored.utterances, archive.conversations.ids()) == (published["id"], spoken, ["early"])

    command = [sys.executable, "-m", "rolecall", "collect", "--archive", archive.path]
    with subprocess.Popen(command, env=variables) as collector:
        try:
            outsider.publish([Utterance("late", "A zebra.", 0, "A"), Close("late")])
            wait_until(lambda: names_saying("zebra") == [None])
            outsider.publish(
                [Utterance("late", "A llama.", 0, "A"), SpeakerUpdate("late", "A", name="Ada"), Close("late")]
            )
            wait_until(lambda: (names_saying("zebra"), names_saying("llama")) == ([], ["Ada"]))
            assert run("erase", "late", env=variables).returncode == 0
            wait_until(lambda: archive.conversations.ids() == ["early"])
            age(outsider, 8 * 86_400)
            wait_until(lambda: outsider.redis.hget(f"{outsider.settings.prefix}:channel:early", "expired"))
            outsider.publish([Utterance("last", "A yak.", 0, "A"), Close("last")])
            wait_until(lambda: names_saying("yak"))
            assert run("erase", "early", env=variables).returncode == 0
            wait_until(lambda: set(archive.conversations.ids()) == {"open", "last"})
        finally:
            collector.terminate()
    assert collector.returncode == 0
    before = contents(archive.path)
    run("collect", "--archive", archive.path, "--once", env=variables)
    assert contents(archive.path) == before
