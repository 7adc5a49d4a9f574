"""Speaker labels: which mean nobody, which are names, and which mere words before a colon."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any, cast, get_args

from rolecall.events import Role, SpeakerUpdate
from rolecall.limits import MAX_LABEL_LENGTH
from rolecall.readers.recording import Person
from rolecall.readers.sentences import ends_sentence, has_inner_stop, has_word_of_talk, is_talk
from rolecall_models.names.labels import name_in_label
from rolecall_models.names.word_lists import given_names

_NOBODY = frozenset(
    {"", "uu", "unk", "unknown", "unknown speaker", "speaker unknown", "speaker_unknown", "unknown_speaker"}
    | {"unidentified speaker", "unknown user", "speaker ?", "none", "null", "nan", "<na>", "n/a", "?", "pending"}
)
_FUNCTIONS = (
    "host|co-?host|guest|soundbite|leader|participant|agent|customer|caller|client|operator|moderator|interviewer"
    "|interviewee|reporter|narrator|announcer|anchor|chair|chairman|chairwoman|audience|question|answer|user|assistant"
    "|clinician|patient|doctor|teacher|student|主持人|嘉宾|记者"
)
is_function = re.compile(f"(?:the )?(?:{_FUNCTIONS})", re.IGNORECASE).fullmatch
is_anonymous = re.compile(
    rf"(?:speaker|spkr?|channel|ch|voice|person|man|woman|male|female|说话人|发言人|{_FUNCTIONS})(?:[\W_]*\d+|[\W_]+\w)?"
    r"|[a-z]?\d*|(?:unidentified|unknown)\b.*|all|both|crowd|multiple speakers|audience member|[\W\d]+|ch_\d+/.*",
    re.IGNORECASE,
).fullmatch
_is_unnamed_voice = re.compile(
    r"(?i)(?:unidentified|unknown) \D+\d*|crowd|audience member|multiple speakers|.*hon\. members?"
).fullmatch
# Where a program chose the labels, `ada` and `IMR` are ids.
_is_proper_name = re.compile(r"(?![a-z. -]+$|[A-Z]+$)(?:[^\W\d_]|[ .'’-])+").fullmatch
OFFICE_AND_HOLDER = re.compile(r"((?i:the) [^()]+?) ?\(([^()]+)\)")
is_in_capitals = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|al-|el-)?[^a-z]*|(?:Mrs?|Ms|Dr|Sen|Rep|Gov)\.").fullmatch
_AFTER_DISPLAY_NAME = re.compile(r" (?:(?:--?|[–—]) ([A-Z].*)|[-–—|@/] .*)")
_BEFORE_TITLE = re.compile(r",| (?:--?|[–—|]) ")
_PARTICLES = frozenset("al bin pro tempore da de del della den der di du el la le of the van von y and &".split())  # noqa: SIM905
_HEADINGS = frozenset(
    """agenda aired attendees break chapter copyright date description duration episode file guests hosts http https
    keywords language length link location meeting note notes participants podcast present program programme recorded
    recording series show source speakers subject summary time title topic transcript transcription url
    anwesend asistentes asunto betreff datum fecha objet participantes sujet teilnehmer thema titel titre
    关键词 摘要 主题 标题 日期 时间 地点 参会人 文字记录""".split()  # noqa: SIM905
)
is_field_of_minutes = re.compile(
    r"(?i)action(?:s| items?| points?)?|decisions?|resolved|signed|apologies|absent|in attendance|next meeting"
).fullmatch
_is_coined = re.compile(r"@\w[\w.]+|[a-z]+(?:[\dA-Z_@]|\.\w\w)[\w.@-]*").fullmatch
_NUMBERED = ("item", "chapter", "part", "section", "episode")
_OPENERS = frozenset(
    "also example fact finally first listen look next quote remember reminder second so third tip update "  # noqa: SIM905
    "warning".split()
)
_ANNOUNCING = frozenset({"thing", "things", "point", "example", "reason", "problem", "idea", "caveat", "words"})
_VERBS = frozenset({"is", "are", "was", "were", "said", "says"})
_AFTER_OWN_NAME = re.compile(r"[,(]| [-|] ")
_QUALIFIER = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")


@lru_cache(maxsize=1024, typed=True)
def label(value: Any) -> str | None:
    """A source's speaker label as text, or None for a placeholder. Speaker 0 is a speaker, and so is 0.0."""
    if value is None:
        return None
    text = " ".join(str(int(value) if isinstance(value, float) and value.is_integer() else value).split())
    return None if text.lower() in _NOBODY else text


def _person_in(speaker: str, display_names: bool) -> Person:
    if is_function(speaker) or _is_unnamed_voice(speaker):
        return Person(title=speaker)
    if is_anonymous(speaker) or not (display_names or _is_proper_name(speaker)):
        return Person()
    office = OFFICE_AND_HOLDER.fullmatch(speaker)
    if office and (holder := name_in_label(office[2]).name):
        return Person(holder, office[1])
    after = _AFTER_DISPLAY_NAME.search(speaker)
    own_name, job = (speaker[: after.start()], after[1]) if after else (speaker, None)
    name, title = name_in_label(own_name)
    is_handle = not (name or title or own_name.replace(" ", "").isalpha() or own_name.isupper())
    return Person(own_name if is_handle and display_names else name, title or job)


def introduce(conversation_id: str, speaker: str, stated: Person | None, display_names: bool) -> list[SpeakerUpdate]:
    """A `speaker` event, if the source has `stated` anything or the label does: `Ada Li` is a name, `AGENT` a title."""
    own, stated = _person_in(speaker, display_names), stated or Person()
    is_label = stated.name and (stated.name.isupper() or "." in stated.name or is_anonymous(stated.name))
    named = _person_in(stated.name, True) if stated.name and is_label else stated
    known = named.name or own.name, stated.title or named.title or own.title
    if not any(known):
        return []
    name, title = (text and text[:MAX_LABEL_LENGTH] for text in known)
    # Leader Okafor leads a party, and not the meeting.
    is_role = title and title.lower() in get_args(Role) and not speaker.lower().startswith("leader ")
    role = cast("Role", title.lower()) if title and is_role else None
    return [SpeakerUpdate(conversation_id, speaker, name=name, role=role, title=title)]


def surname_in(text: str) -> str:
    """By which a fuller label and a shorter one are seen to recur."""
    office = OFFICE_AND_HOLDER.fullmatch(text)
    words = (office[2] if office else without_qualifiers(text)).split()
    return words[-1] if words and words[-1].isalpha() else text


def without_qualifiers(text: str) -> str:
    """`FIELD (voice-over)` is `FIELD`."""
    return _QUALIFIER.sub("", text).strip()


@lru_cache(maxsize=4096)
def is_heading(text: str) -> bool:
    """`Date:` and `Break:` look like labels, and are not."""
    words = text.lower().split()
    is_item = len(words) in (2, 3) and words[-2] in _NUMBERED and words[-1].isdigit()
    return (
        is_item or bool(is_field_of_minutes(text)) or (0 < len(words) <= 3 and all(word in _HEADINGS for word in words))
    )


@lru_cache(maxsize=4096)
def looks_like_name(text: str) -> bool:
    """A few capitalised words, which a title may follow after a comma, or an office with its holder in brackets."""
    if (office := OFFICE_AND_HOLDER.fullmatch(text)) and office[2][0].isupper() and " " in office[2]:
        text = office[2]
    name, title, *_ = *_BEFORE_TITLE.split(without_qualifiers(text), 1), ""
    words = name.split()
    if not 0 < len(words) <= 6 or name.endswith(("?", "!")) or is_heading(name) or name.lower() in _OPENERS:
        return False
    in_lower_case = [word for word in title.split() if word.islower() and word not in _PARTICLES | {"and", "for", "at"}]
    if len(in_lower_case) > len(title.split()) / 2 and not is_function(title.strip()):
        return False
    if name[0] >= "\u2e80":  # scripts without capitals
        return len(name) <= 8 and not any(mark in name for mark in "，。？！、")
    return not words[0][0].islower() and all(not word[0].islower() or word in _PARTICLES for word in words)


@lru_cache(maxsize=1024)
def holds_speech(name: str) -> bool:
    """A sentence ends inside it, as in "Good evening. Our top story:", or capitals hide that it is one."""
    own_name = _AFTER_OWN_NAME.split(name)[0]
    if own_name.isupper() and own_name.count(" ") > 2 and is_talk(own_name):
        return True
    words = own_name.split() if has_inner_stop(name) else []
    is_abbreviated = " ".join(words).istitle() and not ends_sentence(words[0])  # "Acme Corp. Boardroom"
    return not is_abbreviated and any(map(ends_sentence, words[:-1]))


@lru_cache(maxsize=4096)
def is_name(text: str) -> bool:
    """A person's name, or what stands for one, such as `Speaker 2`."""
    return looks_like_name(text) or bool(is_anonymous(text)) or is_handle(text)


def is_surely_person(text: str) -> bool:
    """It begins with a given name, or is a label such as `Speaker 2`. `Calm` and `Request ID` only look like names."""
    is_numbered = text[:1].isalpha() and len(text) > 2 and is_anonymous(text)
    return bool(is_numbered) or text.partition(" ")[0].lower() in given_names()


def is_handle(text: str) -> bool:
    """A display name that is not written as names are: `pk910`, `@cy`, `iPhone (2)` or `ann lee`."""
    words = without_qualifiers(text).split() if len(text) < 60 and not text[:1].isupper() else []
    if len(words) == 1 and _is_coined(words[0]):
        return True
    return 0 < len(words) <= 3 and words[0] in given_names() and not has_word_of_talk(text)


class LabelCounts:
    """Counts what stands before a colon at the start of each cue or line, to tell `jsmith:` from `the point is:`."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.labelled = 0
        self.unlabelled = 0
        self.names = 0
        self.distinct_names = 0

    def count(self, candidates: list[str | None]) -> None:
        """One for each cue or line, which is None if it has no colon."""
        for candidate, count in Counter(candidates).items():
            if candidate is None:
                self.unlabelled += count
                continue
            self.distinct_names += is_name(candidate) and candidate not in self.counts
            self.names += is_name(candidate) * count
            self.labelled += count
            self.counts[candidate] += count

    def accepts(self, candidate: str) -> bool:
        if is_name(candidate):
            return True
        words, recurs = len(candidate.split()), self.counts[candidate] > 1
        if is_heading(candidate) or candidate.lower() in _OPENERS:
            return False
        if self.labelled >= 4 * self.unlabelled:
            if not (recurs or (_VERBS | _ANNOUNCING).isdisjoint(candidate.split())):  # "One more thing: tides."
                return False
            return words <= 5 or recurs or sum(word[0].islower() for word in candidate.split()) < words / 3
        return recurs and words <= 3 and self.counts[candidate] >= self.labelled / 5 >= self.unlabelled / 50
