"""All that the readers make of a file, in forms that are easy to compare."""

from rolecall.events import Open, SpeakerUpdate, Utterance
from rolecall.readers import read


def settled(utterances):
    """What is left once corrections and retractions are applied."""
    latest = {(u.conversation_id, number if u.seq is None else u.seq): u for number, u in enumerate(utterances)}
    return [latest[key] for key in sorted(latest) if latest[key].text]


def numbered(speakers):
    """Speakers by order of appearance, whatever a format calls them."""
    numbers = {}
    return [numbers.setdefault(speaker, len(numbers)) for speaker in speakers]


class Reading:
    def __init__(self, path, input_format=None):
        self.batches = list(read(path, input_format))
        self.events = [event for batch in self.batches for event in batch.events]
        self.rejected = [rejected for batch in self.batches for rejected in batch.rejected]
        self.reasons = " | ".join(rejected.reason for rejected in self.rejected)
        self.utterances = settled([event for event in self.events if isinstance(event, Utterance)])
        self.said = [(u.speaker, u.text) for u in self.utterances]
        self.times = [(u.start, u.end) for u in self.utterances]
        self.opens = [event for event in self.events if isinstance(event, Open)]
        self.warnings = " | ".join(warning for event in self.opens for warning in event.warnings)
        self.people = {e.speaker: (e.name, e.title, e.role) for e in self.events if isinstance(e, SpeakerUpdate)}
