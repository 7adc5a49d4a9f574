"""Text as the full-text index takes it, and a user's query as an expression that is always valid.

SQLite splits text at spaces and punctuation. In scripts without spaces each character is therefore made a word, and a
query for several is a phrase.
"""

import re
import unicodedata

from rolecall.archive.database import ArchiveError
from rolecall.person_names import in_simplified_script

MAX_QUERY_LENGTH = 1_000
_LEAST_PREFIX = 3

# Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles join the word before them.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U000323af]"
)
_UNSPACED_RUN = re.compile(f"{_UNSPACED}+")
# A pause becomes a word of its own, or else 中国，人民 would match 国人.
_PAUSE = re.compile(f"(?<={_UNSPACED})[,.!?;:、。]+ ?(?={_UNSPACED})")
_PAUSE_WORD = " \ue000 "
_UNSEEN = re.compile("[\u00ad\u200c\u200d\u2060\ufe00-\ufe0f]")
_QUOTE = '"“”„「」『』«»'
# Chinese lists its words with commas and no spaces. A comma between digits is part of a number.
_WORD = rf"(?:[^\s,;，；、。{_QUOTE}]|(?<=\d),(?=\d))+"
_TERM = re.compile(rf"[{_QUOTE}]([^{_QUOTE}]*)[{_QUOTE}](\*?)|({_WORD})")


def index_text(text: str) -> str | None:
    """What to index in place of this text, or None if it serves as it is."""
    if text.isascii():
        return None
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).replace("ß", "ss")
    if _UNSPACED_RUN.search(plain):
        plain = _PAUSE.sub(_PAUSE_WORD, in_simplified_script(plain))
        plain = _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", plain)
    return None if plain == text else plain


def query_terms(query: str) -> list[str]:
    """The words and quoted phrases that must all be said. One that ends in `*` stands for any word that starts so."""
    if len(query) > MAX_QUERY_LENGTH:
        raise ArchiveError(f"a query may have at most {MAX_QUERY_LENGTH:,} characters")
    query = re.sub("[\0\ud800-\udfff]", " ", query)
    terms = (phrase.strip() + star or word for phrase, star, word in _TERM.findall(query))
    return list(dict.fromkeys(term for term in terms if any(map(str.isalnum, term))))


def match_expression(query: str) -> str:
    """Each term is a quoted string, so nothing in it is an operator. A query with no words matches nothing."""
    phrases = []
    for term in query_terms(query):
        is_prefix = re.search(rf"[^\W_]{{{_LEAST_PREFIX}}}\*$", term)
        quoted = (index_text(term) or term).replace('"', '""')
        phrases.append(f'"{quoted}"{"*" if is_prefix else ""}')
    return " ".join(phrases) or '""'
