"""Time stamps. One example gives the pattern of its whole format, so that a day's log serves for any other day."""

import re

_MONTHS = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?"
MONTH_NAME = f"(?:{_MONTHS}|Nov(?:ember)?|Dec(?:ember)?)"
SHORT_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
WEEKDAY_NAME = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
YEAR, MONTH, DAY = "[12][0-9]{3}", "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
HOUR, MINUTE = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
_ANY_MONTH, _ANY_DAY, _ANY_HOUR = "(?:1[0-2]|0?[1-9])", "(?:[12][0-9]|3[01]|0?[1-9])", "(?:2[0-3]|[01]?[0-9])"
CLOCK = f"{_ANY_HOUR}:[0-5]?[0-9]:(?:60|[0-5]?[0-9])(?:[.,:][0-9]+)?"
_EPOCH = r"[12][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?"

_WEEKDAYS = [f"{name}{comma} " for name in (WEEKDAY, WEEKDAY_NAME) for comma in ("", ",")]
_SIGNS = "-", "/", r"\."
_NUMERIC_DATES = [f"[0-3]?[0-9]{sign}[0-3]?[0-9]{sign}[0-9]{{2}}(?:[0-9]{{2}})?" for sign in _SIGNS]
"""Which of these is the day cannot be told from one day's log, nor whether an hour has two digits."""
_DATES = [
    *(f"{YEAR}{sign}{month}{sign}{day}" for month, day in ((MONTH, DAY), (_ANY_MONTH, _ANY_DAY)) for sign in _SIGNS),
    f"{DAY}/{SHORT_MONTH}/{YEAR}",
    *(f"{_ANY_DAY}{sign}{month}{sign}{YEAR}" for sign in "/- " for month in (SHORT_MONTH, MONTH_NAME)),
    *(f"{month}  ?{_ANY_DAY}{year}" for year in (f",? {YEAR},?", "") for month in (SHORT_MONTH, MONTH_NAME)),
    *_NUMERIC_DATES,
]
_DOUBTFUL_DATES = [
    f"{YEAR}{MONTH}{DAY}",
    *(f"[0-9]{{2}}{sign}{MONTH}{sign}{DAY}" for sign in ("", *_SIGNS)),
    f"[IWEF]{MONTH}{DAY}",
    *(f"[0-3][0-9]{sign}[0-3][0-9]" for sign in _SIGNS),
]
"""These are dates only before a time."""
_TIMES = [f"{HOUR}{sign}{MINUTE}{sign}{MINUTE}" for sign in (":", r"\.", "")]
_LOOSE_TIMES = [CLOCK, f"{_ANY_HOUR}:{MINUTE}"]
_JOINTS = [" ", " +", "T", "-", ":", "_", ", "]
_FRACTIONS = [f"(?:{sign}[0-9]+)" for sign in (r"\.", ",", ":")]
_OFFSET = "[-+][01][0-9]:?[0-5][0-9]"
_ENDINGS = [
    [" ?[AP]M", r"[ \xa0\u202f][AP]M"],  # Java and JavaScript write a no-break space there
    [f"(?:Z|{_OFFSET})", " [-+][01][0-9][0-5][0-9]", f" {_OFFSET}"],
    [" (?:UTC|[A-Z]{2,3}T)"],
    [f" {YEAR}"],
]
_MAY_BEGIN = re.compile(r"[0-9]|[A-Z][a-z]+,? +\w|[IWEF][0-9]")
_ZONES = re.compile(r" (?:UTC|GMT|[ECMP][SD]T|[CEW]ES?T|[BIJK]ST|AE[SD]T)\b")


def stamp_pattern(text: str, loose: bool = False) -> str | None:
    """The pattern of the time stamp that begins the text. A `loose` one does not count on leading zeros."""
    if not _MAY_BEGIN.match(text):
        return None
    weekday = _first(_WEEKDAYS, text, "")
    rest = _after(weekday, text)
    for date in _DATES[len(_SIGNS) * loose :] + _DOUBTFUL_DATES:
        if match := re.match(date + "(?![0-9])", rest):
            times = _LOOSE_TIMES + _TIMES if loose or date in _NUMERIC_DATES else _TIMES + _LOOSE_TIMES
            if time := _first([joint + time for time in times for joint in _JOINTS[loose:]], rest[match.end() :]):
                return weekday + _with_endings(date + time, rest)
            if date in _DATES and (YEAR in date or "/" in date):
                return weekday + date
    if re.match(_TIMES[0], text):
        return _with_endings(CLOCK if loose else _TIMES[0], text)
    return _first([_EPOCH], text, r"(?![\w.-])") or None


def _with_endings(pattern: str, text: str) -> str:
    if fraction := _first(_FRACTIONS, _after(pattern, text), r"(?![.,]\w)"):
        pattern += fraction + "?"
    for options in _ENDINGS:
        rest = _after(pattern, text)
        ending = _first(options, rest, r"(?!\w)")
        if "UTC" in ending and not _ZONES.match(rest):  # such as GET
            continue
        if ending == f" {YEAR}" and (YEAR in pattern or not re.match(SHORT_MONTH, text) or rest[5:6].isalnum()):
            continue
        pattern += ending
    return pattern


def _first(options: list[str], text: str, end: str = "(?![0-9])") -> str:
    return next((option for option in options if re.match(option + end, text)), "")


def _after(pattern: str, text: str) -> str:
    match = re.match(pattern, text)
    return text[match.end() :] if match else text
