"""The ways to say a number or an abbreviation in English, as words, the likeliest first."""

import re
from functools import cache
from itertools import product

from unicode_rbnf import RbnfEngine

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
SCALES = ("thousand", "million", "billion", "trillion")
CURRENCIES = {"$": ("dollar", "cents"), "£": ("pound", "pence"), "€": ("euro", "cents"), "¥": ("yuan", "fen")}


def _entries(table: str) -> dict[str, list[str]]:
    return {short: said.split("/") for short, said in re.findall(r"(\S+)=([^,\n]+)", table)}


# "(s)" marks a plural that follows the number.
UNITS = _entries("""
    %=percent, °=degree(s), °c=degree(s) celsius/degree(s)/degree(s) c./degree(s) centigrade, ¢=cent(s),
    °f=degree(s) fahrenheit/degree(s)/degree(s) f., km=kilometer(s)/k. m., m=meter(s)/million/mile(s)/m.,
    cm=centimeter(s)/c. m., mm=millimeter(s)/m. m., kg=kilogram(s)/kilo(s)/k. g., g=gram(s)/g.,
    mg=milligram(s), l=liter(s)/l., ml=milliliter(s)/m. l., mi=mile(s), ft=feet/foot, yd=yard(s),
    lb=pound(s), lbs=pounds, oz=ounce(s), mph=mile(s) per hour/mile(s) an hour/m. p. h.,
    km/h=kilometer(s) per hour/kilometer(s) an hour, h=hour(s), hr=hour(s), hrs=hours, min=minute(s),
    mins=minutes, sec=second(s), am=a. m., pm=p. m., k=thousand/k., p=p./pence, tsp=teaspoon(s),
    tbsp=tablespoon(s), bc=b. c., ad=a. d., bce=b. c. e.
""")
ABBREVIATIONS = _entries("""
    mr=mr, mrs=mrs, ms=ms, dr=doctor/drive, st=saint/street, mt=mount, prof=professor/prof, jr=junior,
    sr=senior, capt=captain, lt=lieutenant, sgt=sergeant, ave=avenue/ave, rd=road, blvd=boulevard,
    etc=et cetera, vs=versus/v. s., e.g=e. g./for example, i.e=i. e./that is, dept=department,
    approx=approximately, ltd=limited, ph.d=p. h. d., jan=january/jan, feb=february/feb, apr=april,
    aug=august, sep=september, sept=september, oct=october, nov=november, dec=december, tue=tuesday,
    tues=tuesday, thu=thursday, thurs=thursday, fri=friday, &=and, +=plus, ×=times, ÷=divided by, @=at
""") | {"=": ["equals", "is", "equal"]}
# Abbreviations only when a number follows: "No. 5", but "He said no."
BEFORE_NUMBERS = _entries("""
    no=number, p=page/p., pp=pages, vol=volume, fig=figure, ch=chapter, mar=march, jun=june, jul=july
""")

_LONGEST_AMOUNT, _LONGEST_NUMBER = 15, 40
_AMOUNT = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.?\d+"
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")


def _spelled(number: int | str, rules: str = "numbering") -> str:
    said = _engine().format_number(int(number), ruleset_names=[f"spellout-{rules}"]).text
    return re.sub("[-, ]+", " ", said)


def _digit_by_digit(digits: str) -> list[str]:
    said = " ".join(map(_spelled, digits))
    return [said.replace("zero", "oh"), said]


def _whole(digits: str, rules: str = "cardinal") -> list[str]:
    if len(digits) > _LONGEST_AMOUNT:
        return _digit_by_digit(digits)
    forms = [_spelled(digits, rules), _spelled(digits, f"{rules}-verbose")]
    return forms + [re.sub(r"^one (?=hundred|thousand|\w+illion)", "a ", form) for form in forms]


def _amount(written: str) -> list[str]:
    whole, _, decimals = written.replace(",", "").partition(".")
    if not decimals:
        return _whole(whole) + (["oh", "nought"] if whole == "0" else [])
    wholes = _whole(whole) if whole.strip("0") else ["zero", "", "oh", "nought"]
    forms = [f"{said} point {tail}" for said in wholes for tail in _digit_by_digit(decimals)]
    return [*forms, f"{wholes[0]} and a half"] if decimals == "5" else forms


def _in_pairs(digits: str) -> list[str]:
    """As years and room numbers are said: nineteen oh five, two twenty."""
    head, tail = digits[:-2], digits[-2:]
    ending = "hundred" if tail == "00" else _digit_by_digit(tail)[0] if tail[0] == "0" else _spelled(tail)
    return [] if digits.endswith("000") else [f"{_spelled(head)} {ending}"]


def _bare(digits: str) -> list[str]:
    forms = _amount(digits)
    if len(digits) > 1 and digits[0] == "0":
        return _digit_by_digit(digits) + forms
    if len(digits) == 4 and (1100 <= int(digits) < 2000 or 2010 <= int(digits) < 2100):
        forms = _in_pairs(digits) + forms
    elif len(digits) in (3, 4):
        forms += _in_pairs(digits)
    return forms + _digit_by_digit(digits) if len(digits) > 2 else forms


def _clock(hour: int, minute: int) -> list[str]:
    now, coming = _spelled(hour % 12 or 12), _spelled(hour % 12 + 1)
    if not minute:
        return [f"{now} o'clock", now, f"{_spelled(hour)} hundred", f"{_spelled(hour)} o'clock"]
    forms = [_in_pairs(f"{said}{minute:02}")[0] for said in (hour, hour % 12 or 12)]
    part = {15: "quarter", 30: "half", 45: "quarter"}.get(minute, _spelled(min(minute, 60 - minute)))
    idiom = f"{part} past {now}" if minute <= 30 else f"{part} to {coming}"
    return [*forms, idiom, f"a {idiom}"] if part == "quarter" else [*forms, idiom]


def _fraction(top: str, bottom: str) -> list[str]:
    plural = int(top) != 1
    names = {2: ["halves" if plural else "half"], 4: ["quarter", "fourth"]}.get(int(bottom))
    names = [name + "'s" * (plural and name != "halves") for name in names or [_spelled(bottom, "ordinal")]]
    counts = [_spelled(top)] if plural else ["one", "a", ""]
    forms = [f"{count} {name}" for name in names for count in counts]
    return forms + [f"{_spelled(top)} {link} {_spelled(bottom)}" for link in ("over", "out of")]


def _date(month: int, day: int, year: str = "") -> list[str]:
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    name, nth = MONTHS[month - 1], _spelled(day, "ordinal")
    days = [f"{name} {nth}", f"the {nth} of {name}", f"{name} the {nth}"]
    return [f"{said} {tail}" for tail in (_bare(year)[:2] if year else [""]) for said in days]


def _money(symbol: str, written: str) -> list[str]:
    name, small = CURRENCIES[symbol]
    whole, _, cents = written.replace(",", "").partition(".")
    name += "" if whole == "1" or name == "yuan" else "s"
    if len(cents) != 2:
        return [f"{said} {name}" for said in _amount(written)] + [f"a {name}"] * (written == "1")
    if cents == "00":
        return _money(symbol, whole or "0")
    change = _spelled(cents)
    if not whole.strip("0"):
        return [f"{change} {small}", *_amount(written)]
    endings = [f"{name} and {change} {small}", f"{name} {change}", change, f"{name} {change} {small}"]
    return [f"{said} {ending}" for said in _whole(whole) + ["a"] * (whole == "1") for ending in endings]


def say_unit(unit: str, number: str) -> list[str]:
    endings = ("", "s") if number == "1" else ("s", "")  # "a 5 km walk" is singular
    return [said.replace("(s)", ending) for ending in endings for said in UNITS.get(unit, [])]


def say_roman(numeral: str) -> list[str]:
    values = [_ROMAN[letter] for letter in numeral]
    total = sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )
    return [_spelled(total), "the " + _spelled(total, "ordinal")]


def say_number(written: str, before: str = "", after: str = "") -> list[str]:
    """`before` and `after` are the neighbouring words. All are in lower case. Empty if it is no number."""
    if len(written) > _LONGEST_NUMBER:
        return []
    if written[0] == "-":
        return [f"{sign} {said}" for said in say_number(written[1:]) for sign in ("minus", "negative")]
    if written[0] == "#":
        return ["number " + said for said in say_number(written[1:])]
    if match := re.fullmatch(rf"([$£€¥])({_AMOUNT})", written):
        return _amount(match[2]) if after in SCALES else _money(match[1], match[2])
    if match := re.fullmatch(rf"({_AMOUNT})([£€])", written):
        return _money(match[2], match[1])
    if match := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", written):
        return _date(int(match[2]), int(match[3]), match[1])
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", written):
        first, second = int(match[1]), int(match[2])
        return _date(first, second, match[3]) + _date(second, first, match[3])
    if match := re.fullmatch(r"(\d{1,4}):(\d{1,4})", written):
        is_time = int(match[1]) <= 24 and re.fullmatch(r"[0-5]\d", match[2])
        times = _clock(int(match[1]), int(match[2])) if is_time else []
        return [*times, f"{_spelled(match[1])} to {_spelled(match[2])}"]
    if match := re.fullmatch(r"(?:(\d{1,6}) )?(\d{1,6})/(\d{1,6})", written):
        forms = _fraction(match[2], match[3])
        if match[1] or before.isdigit():
            return [f"{_spelled(match[1]) if match[1] else ''} and {said}" for said in forms] + forms
        return [*forms, f"{_spelled(match[2])} {_spelled(match[3])}", *_date(int(match[2]), int(match[3]))]
    if match := re.fullmatch(r"([\d,]{1,15})(?:st|nd|rd|th)", written):
        return _dated(_whole(match[1].replace(",", ""), "ordinal"), before, after)
    if match := re.fullmatch(r"'?(\d{1,3}0)'?s", written):
        return [said + "'s" for said in _bare(match[1])]
    if written.isdigit():
        if 1 <= int(written) <= 31 and (_is_month(before) or _is_month(after)):
            return _dated([_spelled(written, "ordinal")], before, after) + _bare(written)
        return _bare(written)
    if re.fullmatch(_AMOUNT, written):
        as_time = re.fullmatch(r"(1?\d)\.([0-5]\d)", written)
        return _amount(written) + (_clock(int(as_time[1]), int(as_time[2]))[:1] if as_time else [])
    if (match := re.fullmatch(r"([\d,.:/]*\d)(\D+)", written)) and (
        unit := match[2].replace(".", "")
    ) in UNITS:
        return [" ".join(pair) for pair in product(say_number(match[1])[:4], say_unit(unit, match[1]))]
    return []


def _is_month(word: str) -> bool:
    return len(word) >= 3 and any(month.startswith(word.rstrip(".")) for month in MONTHS)


def _dated(ordinals: list[str], before: str, after: str) -> list[str]:
    """Readers supply the words that a written date leaves out."""
    if _is_month(after):
        return [form.format(ordinals[0]) for form in ("{}", "the {} of", "{} of", "the {}")]
    return [*ordinals, "the " + ordinals[0]] if _is_month(before) else ordinals
