"""What it takes, beyond capital letters, to keep people's names out of a model."""

# Their full stop ends no sentence, so the capital that follows marks a name.
ABBREVIATED_TITLES = ("mr", "mrs", "ms", "dr", "sen", "rep", "gov", "st")

# Written with a capital, yet nobody's name.
CAPITALISED_WORDS = frozenset(
    """
    i i'm i'll i've i'd oh ok o k mr mrs ms dr madam chair chairman chairwoman vice senator congressman congresswoman
    representative president governor secretary professor ranking member committee subcommittee senate house congress
    board federal national united states american americans america republican republicans democrat democrats democratic
    monday tuesday wednesday thursday friday saturday sunday january february march july september october november
    december english internet tv news department administration god
    """.split()  # noqa: SIM905
)

_SURNAMES = "王李刘陈杨赵吴徐孙朱郭郑梁宋冯邓曹彭肖袁潘蒋蔡杜魏吕沈姚卢崔谭汪廖贾韦傅邹孟邱薛闫侯郝龚邵窦俞"
_SURNAMES_AND_WORDS = "张黄周马胡何林罗谢唐许韩曾田董余叶苏丁姜陆范夏熊秦雷陶贺毛孔鲁习高"
_FORMS_OF_ADDRESS = "老总主先教博子"
_IN_FOREIGN_NAMES = "斯克布特尔普朗巴马乔兹茨"
_PUBLIC_FIGURES = ("习近平", "毛泽东", "邓小平", "周恩来", "马云", "马化腾", "任正非", "雷军", "鲁迅")


def may_be_chinese_name(term: str) -> bool:
    """Whether an ideograph, or a pair of them, may be part of a name. Chinese has no capitals to tell by."""
    if any(ideograph in _SURNAMES for ideograph in term):
        return True
    return len(term) == 2 and (
        (term[0] in _SURNAMES_AND_WORDS and term[1] in _FORMS_OF_ADDRESS)
        or all(ideograph in _IN_FOREIGN_NAMES for ideograph in term)
        or any(term in name for name in _PUBLIC_FIGURES)
    )
