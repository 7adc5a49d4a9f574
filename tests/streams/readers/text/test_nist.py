def test_stm(reading):
    result = reading("""\
        ;; LABEL "O" "Overall" ""
        one 1 EXCLUDED_REGION 0 5 <O> IGNORE_TIME_SEGMENT_IN_SCORING
        one 1 001 5 8 <O,F> (%HESITATION) WE { SAIL / SALE } (TO-) TODAY
        one 1 002 6 7 <O,M> %BCACK
        one 1 002 7 8 <O,M>
        two 1 Ada 1 2 hello
        two 1 Ada oops
        """)
    assert result.said == [("001", "WE SAIL TO- TODAY"), ("002", "UH-HUH"), ("Ada", "hello")]
    assert result.times[:2] == [(5, 8), (6, 7)]
    assert [event.title for event in result.opens] == ["one", "two"]
    assert result.rejected[0].source.endswith(":7")


def test_ctm_words_get_the_speaker_who_overlaps_them_most(reading, tmp_path):
    words = (
        "one A 0.0 0.5 we 0.9\none A 0.5 0.6 sail 0.9\none A 1.1 0.1 <UNK> 0.1\none A 1.2 0.5 good 1\none A 60 1 hm 1\n"
    )
    assert {speaker for speaker, _ in reading(words, name="talk.ctm").said} == {None}
    turns = "SPEAKER one 1 0.1 0.9 <NA> <NA> 0 <NA> <NA>\nSPEAKER one 1 0.9 1.0 <NA> <NA> 1 <NA> <NA>\n"
    (tmp_path / "talk.rttm").write_text(turns)
    assert reading(words, name="talk.ctm").said == [("0", "we sail"), ("1", "good"), (None, "hm")]


def test_ted_liums_noises_and_segment_names_are_not_words(reading):
    assert reading("talk 1 ada 1.5 2 <o,f0,male> {NOISE} hello(2) <sil> (talk-1.5-2-F0)").said == [("ada", "hello")]


def test_ctm_alternatives_count_once(reading):
    words = ["1 1 so", "* * <ALT_BEGIN>", "2 1 um", "* * <ALT>", "2 1 uh", "* * <ALT_END>", "3 1 we", "4 1 sail"]
    result = reading("".join(f"one A {word}\n" for word in words))
    assert (result.said, result.reasons) == ([(None, "so um we sail")], "")


def test_each_channel_takes_its_own_turns(reading, tmp_path):
    turns = [("1", "ada"), ("2", "ben")]
    (tmp_path / "call.rttm").write_text("".join(f"SPEAKER c {at} 0 9 <NA> <NA> {who} <NA> <NA>\n" for at, who in turns))
    assert reading("c A 1 1 hello\nc B 2 1 yes\n", name="call.ctm").said == [("ada", "hello"), ("ben", "yes")]
