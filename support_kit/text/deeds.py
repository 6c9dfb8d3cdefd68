"""Finding claims that something was done, or will be. The patterns read normalised text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MONEY = r"(?:money|amount|funds|payment|charge|dinero|importe|cargo|geld|betrag|\d)"
_GAP = r"[^.!?]{0,60}?"
_ISSUED = r"issued|processed|sent|made|approved|initiated|complete|gone through|on its way|arranged|applied"
_HECHO = r"emitid|procesad|realizad|aprobad|tramitad|enviad|hecho|efectuad|en camino|completad"
_GEMACHT = r"veranlasst|erfolgt|unterwegs|angewiesen|ausgefuhrt|genehmigt|freigegeben|durchgefuhrt|abgeschlossen"

DEEDS = {
    "refund": rf"refunded|reimbursed|repaid|reversed|credited|(?:will|'ll|am|are|'re|'m) (?:refund|reimburs)\w*"
    rf"|refund\b{_GAP}\b(?:{_ISSUED})|(?:{_ISSUED}|receive|get)\b{_GAP}\brefund"
    rf"|(?:sent|paid|put|given|gone|heading|way|coming|going|wired|transferred)\b{_GAP}\bback"
    rf"(?! to you (?:about|with|soon|shortly|under))|{_MONEY}{_GAP}\b(?:returned|back (?:on|in|to) your)"
    rf"|returned{_GAP}{_MONEY}"
    rf"|(?:reembols|reintegr|abon)(?:ad[oa]s?|amos|aremos|ara|e)|devuelt[oa]s?|devolv(?:imos|eremos|i)"
    rf"|(?:reembolso|devolucion del? (?:dinero|importe|cargo|\d)){_GAP}(?:{_HECHO})\w*|(?:{_HECHO})\w*{_GAP}reembolso"
    rf"|\w*erstatte[tn]?|gutgeschrieben|zuruck(?:ge(?:bucht|zahlt|gangen)|uberwiesen)|uberwiesen|ruckgangig gemacht"
    rf"|(?:\w*erstattung|ruckzahlung|gutschrift){_GAP}(?:{_GEMACHT})|{_MONEY}{_GAP}(?:wieder auf|zuruck auf)",
    "cancel": rf"cancell?ed|terminated|(?:will|'ll) cancel|(?:membership|subscription|plan)\b{_GAP}\b(?:ended|closed"
    r"|stopped)"
    rf"|(?:ended|closed|stopped) your|cancellation{_GAP}(?:confirmed|{_ISSUED})|(?:cancel|anul)(?:ad[oa]s?|amos|aremos)"
    rf"|(?:dado|dada|dimos) de baja|(?:baja|cancelacion){_GAP}(?:confirmad|{_HECHO})\w*|gekundigt|storniert|beendet"
    rf"|kundigung{_GAP}(?:bestatigt|{_GEMACHT})",
    "deliver": r"(?:was|were|been|is|as|'ve|have|has) (?:\w+ )?delivered|(?<!to have )arrived|delivered (?:it|your)"
    r"|(?:ha|han|sido|fue|como|esta|hemos) (?:entregad|llegad)[oa]s?|entrego|llego|angekommen|eingetroffen"
    rf"|(?:wurde|ist|als|bereits|schon|hat|haben)\b{_GAP}\b(?:zugestellt|(?:aus)?geliefert)(?! werden)",
    "ship": r"shipped|dispatched|despachad[oa]|(?:pedido|paquete)[^.!?]{0,25}enviado|verschickt|versendet|versandt",
    "gift": r"replacement|replaced|voucher|coupon|discount|store credit|gift card|compensation|goodwill|free month"
    r"|upgraded|expedited|waived|(?:return|shipping|prepaid) label|reemplazo|sustitu\w+|repuesto|cupon|descuento"
    r"|un vale"
    r"|compensacion|etiqueta|mes gratis|ersatz\w*|\w*gutschein\w*|rabatt\w*|guthaben|entschadigung|\w*(?:etikett|label)"
    r"|(?:new|another) one|(?:uno|una|articulo|producto) nuev[oa]",
    "change": r"(?:updated|changed|reset|deleted|blocked|paused) your|(?:address|password|account)[^.!?]{0,20}"
    r"(?:updated|changed|reset|deleted)|(?:sent|e-?mailed) you|(?:actualizado|cambiado|restablecido|eliminado) (?:tu"
    r"|su)"
    rf"|(?:adresse|passwort|konto){_GAP}(?:geandert|aktualisiert|zuruckgesetzt|geloscht)"
    rf"|(?:pick-?up|collection|recogida|abholung){_GAP}(?:scheduled|booked|arranged|programada|gebucht|beauftragt)"
    rf"|(?:scheduled|booked|arranged|programado){_GAP}(?:pick-?up|collection|recogida|courier)",
    "follow_up": r"(?:will|'ll|shall|to) (?:\w+ )?(?:get back|follow up|be in touch|contact you|call you|e-?mail you"
    r"|reach out to you|write to you|ring you|phone you|keep you|let you know|update you)|hear (?:back )?from (?:us"
    r"|them|our|a)"
    r"|escalated|forwarded|(?:opened|created|raised|logged) an? (?:\w+ )?(?:ticket|case)"
    rf"|passed{_GAP}(?:team|colleague|specialist)|(?:team|colleague|specialist|manager|someone){_GAP}(?:will|'ll)"
    r"|(?:pondra|pondran|pondremos) en contacto|(?:contact|llam|comunic|respond|escrib|avis|inform|revis)[aei]r(?:an?"
    r"|emos|e)"
    r"|tendras? noticias|escalado|abierto una?|melde[nt]? (?:sich|uns|mich)(?! (?:gern|bitte|einfach|jederzeit))"
    rf"|(?:wird|werden) (?:sich|uns){_GAP}melden|weitergeleitet|(?:ruft|rufen|kontaktiert) (?:sie|dich)|horen von uns"
    rf"|(?:gebe|geben wir|sage|sagen wir) (?:ihnen|dir){_GAP}bescheid|auf dem laufenden|mantendre\w*|keep an eye",
}
_COMPILED = {deed: re.compile(rf"\b(?:{pattern})\b") for deed, pattern in DEEDS.items()}

CLAUSE = re.compile(r"(?:[^.,;:!?\n]|[.,](?=\d)|(?<=\d)\.(?= [a-z]{3,9} 20))+")
_TURN = re.compile(r"\b(?:but|so|and|pero|y|asi que|aber|sondern|und)\b| - |—")
_POLITE = re.compile(
    r"no (?:worries|problem|need to \w+|te preocupes|se preocupe)|(?:don't|do not|not to) worry|keine sorge"
)
_NOT = re.compile(
    r"\b(?:not|no(?!\.? ?\d)|nothing|never|neither|nor|cannot|unable|without|ni|nada|ningun\w?|sin|nichts?|kein\w{0,2}"
    r"|weder)\b|n't"
)
_CONDITION = re.compile(
    r"\b(?:once|before|until|after|if|when|needs?|requires?|must|awaiting|waiting|pending|yet to|una vez|1 vez|antes"
    r"|cuando"
    r"|necesita|requiere|debe|pendiente|tiene que|sobald|bevor|erst|muss|wenn|falls|kann|konnen|noch)\b"
)


class Deed(NamedTuple):
    name: str
    words: str
    denied: bool  # "has not been refunded"
    conditional: bool  # "once it is approved, it will be refunded"


def deeds_in(text: str) -> Iterator[Deed]:
    for sentence in re.split(r"(?<=[a-z)][.!?])\s|\n|(?<=\d{3}[.!?])\s", _POLITE.sub("", text)):
        conditional = bool(_CONDITION.search(sentence))
        for clause in (piece for stretch in CLAUSE.findall(sentence) for piece in _TURN.split(stretch)):
            for name, pattern in _COMPILED.items():
                if found := pattern.search(clause.replace(".", "")):
                    yield Deed(name, found[0], bool(_NOT.search(clause)), conditional)
