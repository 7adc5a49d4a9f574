"""What a language model is asked about a topic, and which of its answers are taken for a title."""

import re
from collections.abc import Sequence

EXCERPT_CHARACTERS = 2400
_MOST_WORDS, _MOST_CHARACTERS, _MOST_IDEOGRAPHS = 12, 80, 24

_INSTRUCTION = (
    "You write chapter titles for transcripts. "
    "Answer with one title of two to seven words, in the transcript's language, and nothing else."
)
_REQUEST = 'Transcript: "{excerpt}"\n\nThat was about: {keywords}. Give it a title of a few words.'
# Small models follow examples better than an instruction. Each is what was said, its keywords and its title.
_EXAMPLES = (
    (
        "Let's turn to the library. The roof has leaked since spring, and the repair would cost ninety thousand.",
        "roof, library, repair",
        "Repairing the library roof",
    ),
    (
        "You sailed round the world alone. What was hardest? Sleep, really. You get twenty minutes at a time.",
        "sleep, sailed, alone",
        "Sleep on a solo voyage",
    ),
)

_THOUGHTS = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
_PREFACE = re.compile(r"^(chapter( \d+)?|(chapter |short )?title|here is .*|here's .*|sure\b.*)\s*[:：]", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\b(sorry|apolog\w+|as an ai|i (can ?not|can't|won't|am|do not|don't)|i'm)\b|抱歉|对不起", re.IGNORECASE
)
_MARKUP = re.compile(r"[<>{}\[\]\\|]|://|[.!。]\s+\w+\s+\w+\s+\w+\s+\w+")
_IDEOGRAPH = "\u3040-\u9fff"
_WRAPPING = " \t*_`\"'“”‘’«»「」《》"


def request_for(said: Sequence[str], keywords: Sequence[str]) -> list[dict[str, str]]:
    messages = [{"role": "system", "content": _INSTRUCTION}]
    for excerpt, words, title in (*_EXAMPLES, (excerpt_of(said), ", ".join(keywords), "")):
        messages.append({"role": "user", "content": _REQUEST.format(excerpt=excerpt, keywords=words)})
        messages.append({"role": "assistant", "content": title})
    return messages[:-1]


def excerpt_of(said: Sequence[str]) -> str:
    """All that was said or, if that is long, its opening and three stretches from the rest."""
    text = " ".join(said)
    # An ideograph takes about as many of a model's tokens as three letters.
    room = EXCERPT_CHARACTERS * len(text) // max(1, len(text.encode()))
    if len(text) <= room:
        return text
    later = [text[len(text) * quarter // 4 :][: room // 6] for quarter in (1, 2, 3) if len(text) * quarter >= 2 * room]
    return " … ".join([text[: room // 2], *later])


def title_in(answer: str, said: Sequence[str]) -> str | None:
    """The title that an answer holds, unless it is a refusal, or prose, or has no word of what was said."""
    lines = (_PREFACE.sub("", line.lstrip("#- ").strip(_WRAPPING)) for line in _THOUGHTS.sub("", answer).splitlines())
    title = " ".join(next(filter(None, (line.strip(_WRAPPING + ".。") for line in lines)), "").split())
    too_long = (
        len(title.split()) > _MOST_WORDS
        or len(title) > _MOST_CHARACTERS
        or len(re.findall(f"[{_IDEOGRAPH}]", title)) > _MOST_IDEOGRAPHS
    )
    if too_long or not title.isprintable() or _REFUSAL.search(title.replace("’", "'")) or _MARKUP.search(title):
        return None
    return title if _stems(title) & _stems(" ".join(said)) else None


def _stems(text: str) -> set[str]:
    pairs = re.findall(f"(?=([{_IDEOGRAPH}]{{2}}))", text)
    words = re.findall(f"[^\\W{_IDEOGRAPH}]{{4,}}|\\b[A-Z]{{2,3}}\\b", text)
    return {*pairs, *(word.casefold()[:5].removesuffix("s") for word in words)}
