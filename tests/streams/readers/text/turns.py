"""One short conversation, to be written in any layout."""

TURNS = [
    ("Ada Okafor", "We sail at 10:30."),
    ("Ben Marsh", "One Question: why so late?"),
    ("Ada Okafor", "In short: fog."),
    ("Zoë de Vries", "Thank You"),
    ("Ben Marsh", "10:45 would suit me."),
    ("Ada Okafor", "Look - it is settled."),
    ("Ben Marsh", "Agreed."),
]
STARTS = [4, 19, 33, 61, 70, 95, 128]


def written(layout, begin=0, turns=TURNS):
    def fields(name, text, start):
        minute, second = divmod(begin + start, 60)
        clock = f"{minute // 60:02}:{minute % 60:02}:{second:02}"
        initials = name[0] + name.split()[-1][0]
        spelled = f"{minute} minute{'s' * (minute != 1)} {second} seconds"
        return {"n": name, "w": text, "t": f"{minute}:{second:02}", "T": clock, "i": initials, "s": spelled}

    return "".join(layout.format(**fields(*turn, start)) for turn, start in zip(turns, STARTS, strict=False))
