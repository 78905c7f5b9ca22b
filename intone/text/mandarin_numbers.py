"""The ways to say a number in Mandarin, as characters, the likeliest first."""

import re
from functools import cache

from unicode_rbnf import RbnfEngine

_AMOUNT = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
NUMBER = (
    r"\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?(?!\d)|\d+(?::\d+){1,2}|\d+/\d+|[¼-¾⅐-⅞]|"
    rf"(?:(?<![\dA-Za-z%°℃\-])(?<!\d[年月日号岁元米度点时])-)?[¥$€£]?{_AMOUNT}(?: ?(?:[%‰℃℉]|°[CF]?))?"
)

UNITS = {
    unit: said.split("/")
    for units, said in {
        "km ㎞": "千米/公里",
        "m": "米/公尺",
        "dm": "分米",
        "cm ㎝": "厘米/公分",
        "mm ㎜": "毫米",
        "kg ㎏": "千克/公斤",
        "g": "克/公克",
        "mg ㎎": "毫克",
        "t": "吨",
        "L l": "升/公升",
        "mL ml": "毫升",
        "h": "小时",
        "min": "分钟/分",
        "s": "秒",
        "m² m2 ㎡": "平方米/平米/平方公尺",
        "km² km2": "平方千米/平方公里",
        "cm² cm2": "平方厘米",
        "m³ m3": "立方米",
        "km/h": "千米每小时/公里每小时",
        "m/s": "米每秒",
    }.items()
    for unit in units.split()
}
OPERATORS = {"+": ["加", "加上"], "×": ["乘", "乘以"], "÷": ["除以"], "=": ["等于"]}

_FORMS = {
    "%": ["百分之{}"],
    "‰": ["千分之{}"],
    "℃": ["{}摄氏度", "{}度", "摄氏{}度"],
    "℉": ["{}华氏度", "华氏{}度"],
    "°": ["{}度"],
    "¥": ["{}元", "{}块", "人民币{}元"],
    "$": ["{}美元", "{}美金", "{}元"],
    "€": ["{}欧元"],
    "£": ["{}英镑"],
}
_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")
_LONGEST_AMOUNT, _LONGEST_NUMBER = 13, 40
# After these, 2 names a place in a row rather than an amount, and is 二.
_ORDINAL_NOUN = re.compile("月|日|号|楼|年级|班|路|等|级|世|时")


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("zh")


def _digit_by_digit(digits: str) -> list[str]:
    said = digits.translate(_DIGITS)
    return [said, said.replace("一", "幺")]


def _whole(digits: str) -> list[str]:
    if len(digits) > _LONGEST_AMOUNT:
        return _digit_by_digit(digits)
    formal = _engine().format_number(int(digits)).text.replace("〇", "零")
    spoken = re.sub("(?<![十零])二(?=[千万亿])", "两", formal)
    forms = [spoken, re.sub("二(?=百)", "两", spoken), formal]
    # 一百五 for 150, and 一百十五 for 115.
    forms += [re.sub("(?<=[百千万][^零])[十百千]$", "", form).replace("百一十", "百十") for form in forms]
    return [*forms, "两"] if formal == "二" else forms


def _amount(written: str) -> list[str]:
    whole, _, decimals = written.replace(",", "").partition(".")
    tail = "点" + decimals.translate(_DIGITS) if decimals else ""
    return [said + tail for said in _whole(whole)]


def _clock(parts: list[str]) -> list[str]:
    hour, minute, *second = map(int, parts)
    if hour > 24 or minute > 59 or len(parts[1]) != 2:
        return []
    minutes = ("零" if 0 < minute < 10 else "") + _whole(parts[1])[0]
    if second:
        endings = [f"{minutes}分{_whole(parts[2])[0]}秒"]
    else:
        idioms = {15: ["一刻"], 30: ["半"], 45: ["三刻"]}.get(minute, [])
        endings = [minutes + "分", minutes, *idioms] if minute else ["", "整", "钟"]
    hours = ["两点" if hour == 2 else _whole(parts[0])[0] + "点", _whole(parts[0])[0] + "时"]
    if hour > 12:
        hours.insert(1, "两点" if hour == 14 else _whole(str(hour - 12))[0] + "点")
    return [said + ending for said in hours for ending in endings]


def _bare(written: str, before: str, after: str) -> list[str]:
    """A number with no sign or symbol, by the characters round it."""
    amounts = _amount(written)
    if not written.isdigit():
        return amounts
    digits = _digit_by_digit(written)
    if written == "2":
        counts = after[:1].isalpha() and not before.endswith("第") and not _ORDINAL_NOUN.match(after)
        return ["两", "二"] if counts else ["二"] if before.endswith("第") else ["二", "两"]
    if written[0] == "0" and len(written) > 1:
        return amounts + digits if re.match("[月日号点时]", after) else digits + amounts
    if len(written) == 4 and written[0] in "12" and re.match(r"年|[-~—至到]+\d{4}年", after):
        return digits[:1] + amounts
    if len(written) > 6 and not written.endswith("000"):
        return digits[::-1] + amounts
    # Room, bus and telephone numbers, and years, go digit by digit.
    return amounts + digits if len(written) > 2 or after.startswith(("年", "后")) else amounts


def say_number(written: str, before: str, after: str) -> list[str]:
    """`before` and `after` are the text on either side."""
    if len(written) > _LONGEST_NUMBER:
        return []
    parts = re.findall(r"\d+", written)
    if re.fullmatch(r"\d{4}([-/.])\d+\1\d+", written):
        year_month = f"{parts[0].translate(_DIGITS)}年{_whole(parts[1])[0]}月"
        return [year_month + _whole(parts[2])[0] + day for day in "日号"]
    if ":" in written:
        return [*_clock(parts), "比".join(_whole(part)[0] for part in parts)]
    if "/" in written:
        top, bottom = (_whole(part)[0] for part in parts)
        return [f"{bottom}分之{top}", f"{top}月{bottom}日", f"{top}月{bottom}号"]
    amount = written.strip("-¥$€£%‰℃℉°CF ")
    symbol = written.replace(amount, "").strip("- ").replace("°C", "℃").replace("°F", "℉")[:1]
    if symbol:
        readings = [form.format(said) for form in _FORMS[symbol] for said in _amount(amount)]
        readings += ["百分之百", "百分百"] if written == "100%" else []
    else:
        readings = _bare(amount, before, after)
        if re.match(r"[-~—至到]\d+(\.\d+)?%", after):
            readings = ["百分之" + readings[0], *readings]
    if written[0] == "-":
        signs = ["零下", "负"] if symbol in ("℃", "℉", "°") or "度" in after[:3] else ["负", "零下", ""]
        return [sign + said for sign in signs for said in readings]
    if re.search(r"[\d%℃年月日号岁元米度点时] ?[-~—]+ ?$", before):
        return [link + said for said in readings[:2] for link in ("到", "至", "", "比", "减")] + readings
    return readings
