"""Mining the phrase lists with the two statistics of Hutchinson, Zhang and Ostendorf.

DF is the percentage of shows, and SF the percentage of speakers, that use a phrase. Signature trigrams rank by
DF / SF + alpha log DF. Conversational bigrams rank by SF log(GR + 1), where GR is how much commoner the phrase is in
the shows than in news.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rolecall_models.hearing import hear_all, tokens_of
from rolecall_models.kernels import Array
from rolecall_models.phrases.counts import PhraseList, PhraseLists
from rolecall_models.text.fit import least_groups
from rolecall_models.text.lexicon import Lexicon
from rolecall_models.text.table import PhraseTable
from rolecall_models.text.tokens import KNOWN, combine_each, spell
from rolecall_models.training.examples import Example
from rolecall_models.transcript import NOBODY, Transcript

RANK_SCALE = 100
LIST_LENGTH = 500  # a later phrase would weigh under a hundredth
ALPHA = {"en": 10.0, "zh": 1e-4}


class NewsCounts(NamedTuple):
    """How often each bigram occurs in one language's broadcast news, by sorted hash."""

    language: str
    hashes: Array
    counts: Array
    total: int


def count_news(language: str, lexicon: Lexicon, news: Transcript) -> NewsCounts:
    tokens, bounds = tokens_of(lexicon, news, 0, len(news))
    hashes, counts = np.unique(_ngrams(tokens, bounds, 2)[0], return_counts=True)
    return NewsCounts(language, hashes[counts > 2], counts[counts > 2].astype(np.int32), len(tokens))


def fit_phrases(shows: Sequence[Example], lexicon: Lexicon, news: Mapping[str, NewsCounts]) -> PhraseLists:
    """Lists for each language of the shows. No label is read."""
    by_language = defaultdict(list)
    for show in shows:
        by_language[show.language].append(show)
    signature, conversational = {}, {}
    for language, spoken in sorted(by_language.items()):
        trigrams = _Statistics(spoken, lexicon, 3)
        alpha = ALPHA.get(language, ALPHA["en"])
        signature[language] = trigrams.best(trigrams.df / trigrams.sf + alpha * np.log(trigrams.df))
        bigrams = _Statistics(spoken, lexicon, 2)
        ratio = bigrams.frequency / _news_frequency(news[language], bigrams.hashes) if language in news else 1
        conversational[language] = bigrams.best(bigrams.sf * np.log1p(ratio))
    return PhraseLists(_ranked(signature), _ranked(conversational))


class _Statistics:
    """DF, SF and frequency of the n-grams of known words that recur across programmes."""

    def __init__(self, shows: Sequence[Example], lexicon: Lexicon, size: int) -> None:
        self._shows, self._lexicon, self._size = shows, lexicon, size
        groups = {group: number for number, group in enumerate(sorted({show.group for show in shows}))}
        uses, speakers, tokens = [], 0, 0
        for number, show in enumerate(shows):
            heard = hear_all(lexicon, show.transcript)
            hashes, places = _ngrams(heard.tokens, heard.bounds, size)
            voices = np.repeat(heard.utterances["speaker"], np.diff(heard.bounds))[places].astype(int)
            columns = (hashes.view(np.int64), places, speakers + voices, number, groups[show.group])
            uses.append(np.column_stack(np.broadcast_arrays(*columns))[voices != NOBODY])
            speakers, tokens = speakers + heard.speakers, tokens + len(heard.tokens)
        codes, places, voices, numbers, programmes = np.concatenate(uses).T
        hashes, first, which, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)

        def spread(owners: Array) -> Array:
            width = owners.max(initial=0) + 1
            return np.bincount(np.unique(which * width + owners) // width, minlength=len(hashes))

        in_shows = spread(numbers)
        kept = (spread(programmes) >= least_groups(shows)) & (in_shows >= max(2, len(shows) // 20))
        self.hashes = hashes[kept].view(np.uint64)
        self.df = 100 * in_shows[kept] / len(shows)
        self.sf = 100 * spread(voices)[kept] / max(speakers, 1)
        self.frequency = counts[kept] / max(tokens, 1)
        self._first_use = np.column_stack([numbers, places])[first[kept]]

    def best(self, scores: Array) -> list[str]:
        chosen = self._first_use[np.argsort(-scores, kind="stable")[:LIST_LENGTH]].tolist()
        spellings = {}
        for number in {number for number, _ in chosen}:
            transcript = self._shows[number].transcript
            tokens, _ = tokens_of(self._lexicon, transcript, 0, len(transcript))
            for at in (place for show, place in chosen if show == number):
                spellings[number, at] = spell(transcript.text, tokens[at : at + self._size])
        return [spellings[number, at] for number, at in chosen]


def _ngrams(tokens: Array, bounds: Array, size: int) -> tuple[Array, Array]:
    """The hash and first token of each run of `size` known words inside an utterance."""
    stops = np.repeat(bounds[1:], np.diff(bounds))
    places = np.flatnonzero(np.arange(len(tokens)) + size <= stops)
    for offset in range(size):
        places = places[tokens["marks"][places + offset] & KNOWN > 0]
    hashes = tokens["hash"][places]
    for offset in range(1, size):
        hashes = combine_each(hashes, tokens["hash"][places + offset])
    return hashes, places


def _news_frequency(news: NewsCounts, hashes: Array) -> Array:
    counts = dict(zip(news.hashes.tolist(), news.counts.tolist(), strict=True))
    return np.array([counts.get(code, 1) for code in hashes.tolist()]) / max(news.total, 1)


def _ranked(lists: dict[str, list[str]]) -> PhraseList:
    phrases = [phrase for ranked in lists.values() for phrase in ranked]
    ranks = np.array([rank for ranked in lists.values() for rank in range(1, len(ranked) + 1)], np.float32)
    languages = [language for language, ranked in lists.items() for _ in ranked]
    weights = np.exp(-ranks / RANK_SCALE)
    return PhraseList(PhraseTable.of(phrases), weights, np.array(phrases, str), np.array(languages, str))
