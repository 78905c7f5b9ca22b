"""The rubrics that a new study starts with."""

from intone.messages import Message

FLUENCY = Message(
    """9-10  Smooth and natural, in meaningful phrases. Pauses fall at punctuation.
7-8  Mostly smooth, with a few hesitations or repeats that do not break the sense.
5-6  Short runs of words. Hesitations, repeats or misplaced pauses are frequent.
3-4  Mostly word by word, with long pauses and many restarts.
0-2  Very laboured. The reader can hardly go on.""",
    """9-10  流畅自然，按意群朗读，停顿恰当。
7-8  基本流畅，偶有迟疑或回读，不影响语意。
5-6  只能连读几个字词，迟疑、回读或不当停顿较多。
3-4  基本是一字一顿，停顿较长，多次重读。
0-2  十分吃力，几乎读不下去。""",
)
ACCURACY = Message(
    """9-10  Every word is right and clear, or all but one slip.
7-8  A few words are wrong or unclear.
5-6  Many words are wrong or left out, but the passage can be followed.
3-4  So many words are wrong that the passage is hard to follow.
0-2  Hardly a word is right.""",
    """9-10  字音准确清晰，至多有一处口误。
7-8  个别字词读错或不清楚。
5-6  读错或漏读较多，但还能听懂。
3-4  错误很多，难以听懂。
0-2  几乎没有读对的字词。""",
)
