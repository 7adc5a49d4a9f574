"""A claim pairs a speaker with one form of a name, and sums up what all the mentions say for and against that."""

from typing import Any, NamedTuple

import numpy as np

from rolecall_models.kernels import Array, inlined, pinned_kernel
from rolecall_models.names.contexts import ENDS_RARE, GIVEN_SHAPE, RARE_SHAPE
from rolecall_models.names.mentions import ADDRESSED, GUEST, HOST, INTRODUCED, LAST, NEXT, OWN, SELF_INTRODUCTION
from rolecall_models.speakers import labeller
from rolecall_models.transcript import NOBODY

CLAIM = np.dtype(
    [
        ("speaker", "i4"),
        ("first", "u4"),
        ("last", "u4"),
        ("start", "i4"),  # the byte offsets of its fullest spelling
        ("end", "i4"),
        ("position", "i4"),  # the utterance that shows it best, and the kind of evidence that is
        ("kind", "i4"),
    ]
)

# "Priya" and "Ramanathan" are *parts* of "Priya Ramanathan", and each of the three is a *form* of one name.
# "Priya Natarajan" is a *namesake*. A vote is the square of a mention's chance, so that many weak ones count little.
FEATURES = (
    # The form itself.
    "is_full",
    "starts_given",
    "starts_rare",
    "ends_rare",
    "expected",  # on the roster, or in the title
    # Its mentions by anyone, and those of its other forms. Presence is the chance that the bearer takes part.
    "mentions",
    "titled",
    "cased",
    "said_earlier",  # mentions of its other forms before its own first
    "as_guest",
    "as_host",
    "presence",
    "other_mentions",
    "other_as_guest",
    "other_as_host",
    "other_presence",
    "presented_by_hosts",
    "announced",
    "namesake_presence",
    "namesake_votes",
    "namesakes",
    # What ties it to this speaker.
    "own_votes",
    "last_votes",
    "next_votes",
    "best_chance",
    "other_own_votes",
    "other_last_votes",
    "other_next_votes",
    "other_best_chance",
    "plain",  # self-introductions
    "opens",  # the chance of a mention that leads into the speaker's first turn
    "precedes",  # presence in a mention before their first turn, the less the more voices come between
    "other_precedes",
    "lead",  # utterances from its first mention to the speaker's first turn
    "lag",  # or the other way
    "soon",  # presence, times their share of the words that others say next
    "other_soon",
    "said",  # how often they use the name for somebody else
    "said_present",
    "said_by_others",  # the largest share of the other speakers' words that one of its users has
    "votes_elsewhere",
    # The speaker and the cast. The roles are all 0 in a meeting.
    "host",
    "guest",
    "soundbite",
    "turns",
    "words",
    "word_share",
    "voices",
    "hosts",
    "guests",
    # The other claims, as the first network judges them.
    "chance",
    "other_form",
    "namesake",
    "rival",  # another name for this speaker
    "free_rival",  # the same, so far as nobody else claims it
    "elsewhere",  # this name for another speaker
    "same_form_elsewhere",
    "all_elsewhere",
    "unnamed_peers",  # other speakers of the same role who have no other name
)
FEATURE_ROW = np.dtype([(name, "f4") for name in FEATURES])

_LEAST_CHANCE = 0.08  # of a mention, for a claim to be made
_PRESENTED = 0.3  # a name with this presence is tried on those who speak much, or who first speak soon after it
_MUCH, _NEXT_VOICES = 0.04, 3
_SOON = 10  # utterances
_MOST_KIN = 400  # mentions of one name that are weighed, so that a very common one does not cost its square
_CHAINS = 512
_END = -1


class Cast(NamedTuple):
    """What is known of the speakers."""

    utterances: Array
    speakers: Array
    """A row of `mentions.SPEAKER` for each."""
    roles: Array
    """Each one's probability of each role of a broadcast."""


@pinned_kernel
def gather_claims(mentions: Array, cast: Cast, claims: Array, rows: Array) -> int:
    """Fill in `claims` and their `rows` of zeros, as far as they have room. Return how many there are in all."""
    # Each mention is in a chain for its first word, as the link 2n, and in one for its last word, as 2n + 1.
    heads, links = np.empty(_CHAINS, np.int32), np.empty(2 * len(mentions), np.int32)
    kin, tried = np.empty(len(mentions), np.int32), np.empty(len(cast.roles), np.int32)
    for chain in range(_CHAINS):
        heads[chain] = _END
    for link in range(len(links) - 1, -1, -1):
        mention = mentions[link >> 1]
        chain = (mention["last"] if link & 1 else mention["first"]) % _CHAINS
        links[link], heads[chain] = heads[chain], link
    words = hosts = guests = 0.0
    for speaker in range(len(tried)):
        tried[speaker], words = _END, words + cast.speakers[speaker]["words"]
        hosts, guests = hosts + cast.roles[speaker, labeller.HOST], guests + cast.roles[speaker, labeller.GUEST]
    count = 0
    for number in range(len(mentions)):
        form, presented = mentions[number], False
        related = kin[: _find_kin(mentions, number, heads, links, kin)]
        for other in related:
            presented |= _mark_speakers(mentions[other], form, number, tried)
        for speaker in range(len(tried) if len(related) else 0):
            share = cast.speakers[speaker]["words"] / words
            if tried[speaker] != number and not (presented and share > _MUCH):
                continue
            count += 1
            if count > len(claims):
                continue
            claim, row = claims[count - 1], rows[count - 1]
            claim["speaker"], claim["first"], claim["last"] = speaker, form["first"], form["last"]
            _sum_up(mentions, related, number, cast, claim, row)
            row["said_by_others"] /= 1 + words * (1 - share)
            row["is_full"], row["ends_rare"] = form["first"] != form["last"], form["shape"] % 5 == ENDS_RARE
            row["starts_given"], row["starts_rare"] = (
                form["shape"] >= GIVEN_SHAPE,
                form["shape"] // 5 == RARE_SHAPE // 5,
            )
            row["host"], row["guest"] = cast.roles[speaker, labeller.HOST], cast.roles[speaker, labeller.GUEST]
            row["soundbite"] = cast.roles[speaker, labeller.SOUNDBITE]
            row["turns"], row["words"] = cast.speakers[speaker]["turns"], cast.speakers[speaker]["words"]
            row["word_share"], row["voices"], row["hosts"], row["guests"] = share, len(tried), hosts, guests
    return count


@inlined
def _find_kin(mentions: Array, number: int, heads: Array, links: Array, kin: Array) -> int:
    """List the mentions that share a word with this one. There are none unless it is the first of its form."""
    first, last, count = mentions[number]["first"], mentions[number]["last"], 0
    for side in range(1 + (first != last)):
        word = last if side else first
        link = heads[word % _CHAINS]
        while link != _END:
            if count == _MOST_KIN:
                return count if side or link >> 1 > number else 0
            other = mentions[link >> 1]
            if other["first"] == first and other["last"] == last and link >> 1 < number:
                return 0
            matches = other["last"] == word and other["first"] != word if link & 1 else other["first"] == word
            if matches and not (side and (other["first"] == first or other["last"] == first)):
                kin[count], count = link >> 1, count + 1
            link = links[link]
    return count


@inlined
def is_form_of(one: Any, other: Any) -> bool:
    """Whether two names are the same, or one is a part of the other."""
    if one["first"] == one["last"]:
        return bool((one["first"] == other["first"]) | (one["first"] == other["last"]))
    return bool(
        ((other["first"] == one["first"]) & ((other["last"] == one["last"]) | (other["last"] == one["first"])))
        | ((other["first"] == one["last"]) & (other["last"] == one["last"]))
    )


@inlined
def _mark_speakers(mention: Any, form: Any, mark: int, tried: Array) -> bool:
    """Mark those who might have this form by one mention. Return whether it presents the form."""
    if not is_form_of(mention, form):
        return False
    chances = mention["chances"]
    for side in range(NEXT + 1):
        if chances[side] > _LEAST_CHANCE and mention["speakers"][side] != NOBODY:
            tried[mention["speakers"][side]] = mark
    if chances[HOST] + chances[GUEST] < _PRESENTED or (mention["first"] == mention["last"]) != (
        form["first"] == form["last"]
    ):
        return False
    for speaker in range(mention["voices"], min(mention["voices"] + _NEXT_VOICES, len(tried))):
        tried[speaker] = mark
    return True


@inlined
def _sum_up(mentions: Array, related: Array, earliest: int, cast: Cast, claim: Any, row: Any) -> None:
    """Fill in what the `related` mentions say of a claim, whose form is first said in the mention `earliest`."""
    speaker, best, longest = claim["speaker"], -1.0, -1.0
    lead = cast.speakers[speaker]["first_position"] - mentions[earliest]["position"]
    row["lead"], row["lag"] = max(lead, 0), max(-lead, 0)
    for number in related:
        mention = mentions[number]
        chances, sayer = mention["chances"], mention["speakers"][OWN]
        own, last = chances[OWN] * (sayer == speaker), chances[LAST] * (mention["speakers"][LAST] == speaker)
        following = chances[NEXT] * (mention["speakers"][NEXT] == speaker)
        chance, presence = max(own, max(last, following)), (chances[HOST] + chances[GUEST]) * (1 - chances[OWN])
        # "Scott, what do you think?" is not said to Rick Scott.
        is_given_name = mention["shape"] == GIVEN_SHAPE and not mention["titled"]
        if not is_form_of(mention, claim) or (is_given_name and mention["first"] != claim["first"]):
            row["namesake_presence"] = max(row["namesake_presence"], presence)
            row["namesake_votes"] += chance * chance
            row["namesakes"] += 1
            continue
        between = speaker - mention["voices"]
        precedes = presence / (1 + between) if between >= 0 else 0.0
        soon = presence * _share_soon(cast.utterances, mention, speaker) if presence > _LEAST_CHANCE else 0.0
        if mention["first"] == claim["first"] and mention["last"] == claim["last"]:
            row["mentions"] += 1
            row["cased"] = mention["cased"]
            row["titled"] = max(row["titled"], np.float32(mention["titled"]))
            row["as_guest"], row["as_host"] = max(row["as_guest"], chances[GUEST]), max(row["as_host"], chances[HOST])
            row["presence"] += presence
            row["own_votes"] += own * own
            row["last_votes"] += last * last
            row["next_votes"] += following * following
            row["best_chance"], row["precedes"] = max(row["best_chance"], chance), max(row["precedes"], precedes)
            row["soon"] += soon * soon
            # "Philip Okafor" is fuller than "Phil Okafor". A single word is spelt as in its best mention.
            size = (mention["end"] - mention["start"]) * (claim["first"] != claim["last"]) + chance
            if size > longest:
                claim["start"], claim["end"], longest = mention["start"], mention["end"], size
        else:
            row["other_mentions"] += 1
            row["said_earlier"] += number < earliest
            row["other_as_guest"] = max(row["other_as_guest"], chances[GUEST])
            row["other_as_host"] = max(row["other_as_host"], chances[HOST])
            row["other_presence"] += presence
            row["other_own_votes"] += own * own
            row["other_last_votes"] += last * last
            row["other_next_votes"] += following * following
            row["other_best_chance"] = max(row["other_best_chance"], chance)
            row["other_precedes"] = max(row["other_precedes"], precedes)
            row["other_soon"] += soon * soon
        if sayer == speaker:
            row["plain"] += mention["plain"]
            row["said"] += 1 - own
            row["said_present"] += presence
        elif sayer != NOBODY:
            row["announced"] = max(row["announced"], presence * mention["announced"])
            row["said_by_others"] = max(row["said_by_others"], cast.speakers[sayer]["words"])
            row["presented_by_hosts"] = max(row["presented_by_hosts"], presence * cast.roles[sayer, labeller.HOST])
        row["opens"] = max(row["opens"], following * (between >= 0))
        for side in range(NEXT + 1):
            row["votes_elsewhere"] += chances[side] ** 2 * (NOBODY != mention["speakers"][side] != speaker)
        is_plain = mention["plain"] and sayer == speaker
        shows = max(chance + is_plain, _PRESENTED * presence * (sayer != speaker))
        if shows > best:
            claim["position"], claim["kind"], best = mention["position"], INTRODUCED, shows
            if is_plain or shows == own:
                claim["kind"] = SELF_INTRODUCTION
            elif shows == last or (shows == following and between < 0):
                claim["kind"] = mention["kind"] if shows == last else ADDRESSED


@inlined
def _share_soon(utterances: Array, mention: Any, speaker: int) -> float:
    own = others = 0
    for position in range(mention["position"] + 1, min(mention["position"] + 1 + _SOON, len(utterances))):
        utterance = utterances[np.uint64(position)]
        words = utterance["words"] * (utterance["speaker"] != mention["speakers"][OWN])
        own, others = own + words * (utterance["speaker"] == speaker), others + words
    return own / (others + _SOON)
