"""English sounds as teachers write them. Results keep the recognisers' own names, which are ARPAbet."""

_ENGLISH = (
    "AA ɑ, AE æ, AH ə, AO ɔ, AW aʊ, AY aɪ, B b, CH tʃ, D d, DH ð, EH e, ER ɜr, EY eɪ, F f, G g, HH h, "
    "IH ɪ, IY iː, JH dʒ, K k, L l, M m, N n, NG ŋ, OW oʊ, OY ɔɪ, P p, R r, S s, SH ʃ, T t, TH θ, UH ʊ, "
    "UW uː, V v, W w, Y j, Z z, ZH ʒ"
)
_IPA = dict(map(str.split, _ENGLISH.split(",")))


def written(sounds: str) -> str:
    """Space-separated English sounds in IPA, between slashes. Any others stay as they are."""
    names = sounds.split()
    if names and all(name in _IPA for name in names):
        return f"/{' '.join(_IPA[name] for name in names)}/"
    return sounds
