"""The engine's view of a conversation that arrives as a recogniser's messages."""

from rolecall.events import RecogniserMessage, SpeakerUpdate, Utterance


class LiveSpeech:
    """Makes utterances of one conversation's live messages.

    Its state follows from the accepted messages and the flushes alone, so replaying those restores it.
    """

    def __init__(self, conversation_id: str) -> None:
        # Imported here, so that conversations of plain events do not wait for it.
        from rolecall.readers.live.message_reader import MessageReader

        self._reader = MessageReader(conversation_id)

    def accept(self, event: RecogniserMessage) -> list[Utterance] | None:
        """The utterances that this message finishes or corrects, which may be none.

        None means that it changed nothing: a partial, a repeat or housekeeping. A bad message raises `EventError`,
        and changes nothing either.
        """
        return self._reader.read(event.message, event.connection)

    def flush(self) -> list[Utterance]:
        """Finish any half-built sentences. Speech may continue afterwards."""
        return self._reader.flush()

    def introductions(self) -> list[SpeakerUpdate]:
        """The names and titles in the labels that have first appeared since the last call."""
        return self._reader.introductions()
