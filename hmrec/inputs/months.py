"""The months in the main European languages."""

import re
import unicodedata

MONTHS = {
    "January": "januar janner jan janvier janv enero ene janeiro gennaio gen januari styczen stycznia sty",
    "February": "februar feb fevrier fevr fev febrero fevereiro febbraio februari luty lutego lut",
    "March": "marz maerz mrz mar mars marzo marco maart mrt marts marzec marca",
    "April": "apr avril avr abril abr aprile kwiecien kwietnia kwi",
    "May": "mai mayo maio maggio mag mei maj maja",
    "June": "juni jun juin junio junho giugno giu czerwiec czerwca cze",
    "July": "juli jul juillet juil julio julho luglio lug lipiec lipca lip",
    "August": "aug aout aou agosto ago augustus augusti sierpien sierpnia sie",
    "September": "sept sep septembre septiembre setiembre setembro settembre set wrzesien wrzesnia wrz",
    "October": "oktober okt oct octobre octubre outubro out ottobre ott pazdziernik pazdziernika paz",
    "November": "nov novembre noviembre novembro listopad listopada lis",
    "December": "dezember dez dec decembre diciembre dic dezembro dicembre desember des grudzien grudnia gru",
}
ENGLISH = {name: month for month, names in MONTHS.items() for name in (month.lower(), *names.split())}
WORD = re.compile(r"[^\W\d_]{3,}")


def _translate_month(word: str) -> str | None:
    return ENGLISH.get(unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore").decode())


def find_foreign_month(text: str) -> tuple[str, str] | None:
    """Return the month in `text` as written and in English, unless that is the same. A weekday may precede it."""
    for word in reversed(WORD.findall(text)):
        if month := _translate_month(word):
            return None if word.lower() in (month.lower(), month[:3].lower()) else (word, month)
    return None


def remove_months(text: str) -> str:
    return WORD.sub(lambda word: "" if _translate_month(word[0]) else word[0], text)
