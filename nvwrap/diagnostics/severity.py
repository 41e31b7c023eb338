"""The words for "error", "warning" and "note" in the languages that gcc and Visual Studio speak."""

from __future__ import annotations

from nvwrap.diagnostics.model import Severity

_FATAL = (
    "fatal error|fatal|catastrophic error|internal error|internal compiler error|command-line error"
    "|schwerwiegender fehler|erreur fatale|erreur irrécupérable|error fatal|error irrecuperable|erro fatal"
    "|errore irreversibile|фатальная ошибка|неустранимая ошибка|критична помилка|ödesdigert fel|fatale fout"
    "|ölümcül hata|致命错误|嚴重錯誤|致命的エラー"
)
_ERROR = (
    "error|sorry, unimplemented|fehler|erreur|erro|errore|ошибка|помилка|fel|fejl|fout|virhe|hata|błąd|chyba|lỗi"
    "|错误|錯誤|エラー|오류"
)
_WARNING = (
    "warning|warnung|attention|avertissement|aviso|advertencia|avviso|предупреждение|попередження|varning|advarsel"
    "|let op|varoitus|uyarı|ostrzeżenie|upozornění|cảnh báo|警告|경고"
)
_NOTE = "note|remark|message|anmerkung|nota|замечание|зауваження|anm|huom|附注|附註|備考|参考"

FATAL_WORDS = _FATAL.split("|")
_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(FATAL_WORDS + _ERROR.split("|"), "error"),
    **dict.fromkeys(_WARNING.split("|"), "warning"),
    **dict.fromkeys(_NOTE.split("|"), "note"),
}


def severity_of(words: str) -> Severity | None:
    return _SEVERITIES.get(words.strip().lower())


def is_fatal(words: str) -> bool:
    return words.strip().lower() in FATAL_WORDS
