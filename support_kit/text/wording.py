"""Two checks of wording that code makes before a write. They can only stop one.

The small model weighs words and hardly sees grammar, so to it "cancel my plan" and "don't make me cancel my plan" look
much alike. These checks look for the grammar. When they stop a real request, a person gets it.
"""

import re
from difflib import get_close_matches

from support_kit.text.sentences import fold, sentences


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b")


_MEMBERSHIP = _any(
    r"members?(?:hips?)?|subscription|subs?|plan|plus|club|premium|trial|(?:auto ?)?renew(?:al|ing|s)?|recurring"
    r"|monthly",
    r"membresia|sus?b?cripcion|soci[oa]|miembro|cuota|renov\w+|renuev\w+|afiliacion|membrecia|\w*abb?os?|\w*club|tarif"
    r"|abonnement|\w*mitglied\w*|\w*verlanger\w+",
)
_END = _any(
    r"cancel\w*|end(?:ed|ing)?|terminat\w+|stop(?:ped)?|quit|leav(?:e|ing)|close|discontinue|drop|kill|off|disable|axe"
    r"|scrap",
    r"deactivate|remove|unsubscribe|resign\w*|withdraw|out of|no longer|any ?more|no more|done with|rid of|notice",
    r"unenrol+|annul|rescind|revoke|expire|lapse|finish|closing|cut|ditch|bin|give up|wind (?:\w+ )?up|cease|opt out"
    r"|shut|call it",
    r"anul\w+|baja|termin\w+|finali\w+|desactiv\w+|dej[ae]\w*|sal(?:ir\w*|go)|quit\w+|elimin\w+|ya no|rescind\w+"
    r"|saquen\w*",
    r"cese|poner fin|cort[ae]\w*|apag\w+|renunci\w+|cerr\w+|cierre\w*|baj[ae]n\w*|borr\w+|revoc\w+|retir\w+"
    r"|no (?:la |lo )?quiero (?:mas|seguir)",
    r"auf(?:zu)?(?:losen|geben|heben)|auflosung|enden|schluss|schliessen|stornier\w+|loschen|entfern\w+|abbestellen"
    r"|abmelden|austragen",
    r"(?:ge)?kue?ndig\w+|beend\w+|stop+en|aus(?:schalten|stellen|treten|tritt)?|abschalten|deaktivier\w+|raus"
    r"|nicht mehr|nicht langer|kein \w+ mehr",
)
_DO_NOT_RENEW = _any(
    r"(?:dont|do not|not to|no) (?:want |wish |let )?(?:\w+ ){0,4}?(?:(?:auto ?)?renew(?:ed)?|continue)"
    r"|no (?:me |se |quiero |que |la |deseo ){0,3}(?:renov|renue[bv])\w+",
    r"nicht (?:\w+ ){0,2}verlanger\w+|(?:dont|do not) (?:want|need)(?= (?:my|the|this|to be) )",
)
_COURTESY = _any(
    r"if (?:you (?:could|can|would|please|dont mind)|youd|possible|thats ok)|si (?:es posible|pueden?|son tan)"
    r"|(?:wenn|falls) moglich",
    r"(?:can|could|would|will) (?:you|u|someone|somebody)|would (?:like|be grateful|appreciate)"
    r"|(?:me |nos )?(?:pued|podr)\w+n",
    r"(?:kon|koen|kann|wurd)\w+ (?:sie|ihr|du)|me (?:dais|dan|das)|gustaria|quisiera",
    r"(?:at|to|from|until|by) the end|when (?:\w+ ){1,7}(?:runs out|ends|is up|expires)"
    r"|cuando (?:termine|acabe|venza)",
)
_WANTED_DONE = re.compile(r"\b((?:want|like|need|get|to be) (?:\w+ ){0,5}?)(?:cancell?ed|ended|stopped|terminated)")
_THREAT = re.compile(
    r"\b(?:and (?:then )?(?:i|im)|y (?:me |os |les )?|und ich) ?(?:cancel(?:ling|o)?|end|quit|leave|doy|kundige)\b"
)
_NOT_BEFORE = _any(
    r"not|dont|never|didnt|wont|wouldnt|without|instead|rather|isnt|(?<!ya )no(?! longer| more| offers)|nunca|ni|sin"
    r"|en vez|nicht(?! mehr| langer)|nie|statt|keinen fall|keinesfalls"
)
# A condition or a question word spoils its whole sentence; a word for another time or a doubt spoils its clause.
_CONDITION = {
    "en": _any(
        r"if|unless|or|otherwise|else|one more|next time|keep this up|how|hw|when|where|whether|should|part of me"
    ),
    "es": _any(r"si(?!,)|o|como|cuanto|cuando|donde|que pasa|el dia que|proxima vez|a la proxima"),
    "de": _any(r"wenn|falls|sonst|oder|ob|wie|wo|wann|sollten?|noch (?:so )?eine?|nachsten mal"),
}
_NOT_NOW = {
    "en": _any(
        r"will|ill|gonna|going to|may|might|would|could|maybe|perhaps|must|think\w*|considering|tempted|wonder\w*"
        r"|planning",
        r"about (?:to|ready)|ready to|close to|half|makes? me|nearly|almost|some ?day|one day|before (?:i|cancel\w+)"
        r"|ago|what",
        r"can i|cant|cannot|already|cancell?ed|ended|stopped|terminated|tried|trying|managed|button|link|fee|penalty",
    ),
    "es": _any(
        r"puedo|se puede|puede que|pensa\w+|planteo|quizas?|tal vez|voy a|a punto|a un paso|ganas"
        r"|\w{3,}(?:are|ere|ire|aria)",
        r"ya (?:l[oa] )?(?:he|cancele|anule|me di)|al darse|boton|hace falta",
    ),
    "de": _any(
        r"was|kann (?:ich|man)|werde|wurde|uberleg\w+|vielleicht|bald|fast|wollte|schon|bereits|gekue?ndigt|kostet"
        r"|\w*frist",
        r"kurz davor|irgendwann|eventuell|braucht|(?:ist|habe?) (?:\w+ ){0,5}beendet",
    ),
}
_CLAUSE_END = re.compile(r"[,;:]| and | so | y | und ")
_SOMETHING_ELSE = _any(
    r"(?:order|purchase|deliver(?:y|ie)|return|seat|session|booking|e ?mail|mailing|text|alert|reminder|notification"
    r"|catalog(?:ue)?|card|callback|profile)s?|sms|marketing|newsletter\w*",
    r"(?:reserva|pedido|compra|correo|aviso|catalogo)s?|publicidad|boletin(?:es)?|comunicaciones",
    r"karten?|bestellung(?:en)?|werbung|\w+alarms?|termins?|\w*mails|katalog\w*|rundbrief\w*",
)
_REVERSAL = _any(
    r"keep (?:it|my|the|me)|leave it|changed? my mind|second thoughts?|never mind|nevermind|hold off|disregard"
    r"|scratch that|take that back",
    r"actually,? (?:no|dont|do not|wait)|not yet|(?<!not a )pause|freeze|resume|reactivat\w+|reinstate|back on"
    r"|start the|sleep on|upgrade|downgrade|didnt mean",
    r"carry on as|as it is|not my (?:membership|plan|subscription)|(?:im|am) (?:staying|keeping)"
    r"|cancell?ed (?:\w+ ){0,3}by (?:mistake|accident)",
    r"manten\w+|conserv\w+|cambie de|cambiado de|congel\w+|reactiv\w+|todavia no|aun no|behalten|bleib\w+"
    r"|anders uberlegt|doch nicht|noch nicht",
    r"me quedo|otra vez|widerruf\w*|weiterlaufen|ruhen|no la toquen",
    r"unaffected|not (?:be )?affected|no (?:se vea? )?afecta\w*|nicht betroffen|unberuhrt",
)
_KEYWORDS = ("cancel", "subscription", "membership", "suscripcion", "membresia", "mitgliedschaft", "kundigen")


def plain_cancellation(text: str, language: str) -> bool:
    """Does a sentence ask to end the membership, with no negation, condition or question, and no going back?"""
    lines = [_plain(sentence) for sentence in sentences(text)]
    whole = " ".join(lines)
    if not _MEMBERSHIP.search(whole) or _REVERSAL.search(whole):
        return False
    about_it = [line for line in lines if _END.search(line) or _DO_NOT_RENEW.search(line)]
    # A subject line alone ("Cancel membership") asks for nothing if the body only wonders about it.
    body = (
        about_it[1:]
        if len(about_it) > 1 and "\n" in text and len(lines[0].split()) < 4 and lines[0] in about_it
        else about_it
    )
    return not any(map(_says_do_not_cancel, about_it)) and any(_is_request(line, language) for line in body)


def _is_request(line: str, language: str) -> bool:
    if line.endswith("?") and not _COURTESY.search(line):
        return False
    line = _COURTESY.sub("", _WANTED_DONE.sub(r"\1 end", _DO_NOT_RENEW.sub("end", line)))
    if _CONDITION[language].search(line) or _THREAT.search(line):
        return False
    clauses = [clause for clause in _CLAUSE_END.split(line) if _END.search(clause)]
    return any(not (_negated(c) or _NOT_NOW[language].search(c) or _SOMETHING_ELSE.search(c)) for c in clauses)


def _says_do_not_cancel(line: str) -> bool:
    return ("cancel" in line or "kundig" in line) and _negated(line)


def _negated(line: str) -> bool:
    before_each = (
        _CLAUSE_END.split(line[max(0, end.start() - 200) : end.start()])[-1]
        for end in _END.finditer(line)
        if not re.search("more|mehr|quiero", end[0])
    )
    return any(_NOT_BEFORE.search(_DO_NOT_RENEW.sub("", words)) for words in before_each) or bool(
        re.search(r"kundig\w+,? (?:\w+ ){0,3}(?:nicht|nein)\b", line)
    )


def _plain(sentence: str) -> str:
    """Folded, with no apostrophes or hyphens, and with the key words spelled right."""
    line = fold(sentence).replace("'", "").replace("-", " ")
    return re.sub(r"\b[cskm][a-z]{4,15}\b", _respelled, line)


def _respelled(word: re.Match[str]) -> str:
    if _END.fullmatch(word[0]) or _MEMBERSHIP.fullmatch(word[0]) or word[0] == "cancele":
        return word[0]
    return next(iter(get_close_matches(word[0], _KEYWORDS, 1, 0.82)), word[0])


_TWICE = (
    r"(?:(?:an?|actually|really|been) )*(?:double|duplicate|(?:charged?|billed|paid|pay)(?: me)? (?:twice|double))\w*"
)
_WITHDRAWN = _any(
    r"false alarm|falsa alarma|fehlalarm|falscher alarm|hat sich erledigt|entwarnung",
    rf"(?<!should )(?<!to )(?:not|wasnt|isnt|werent|didnt|havent) {_TWICE}"
    r"|no refund (?:is )?(?:needed|necessary|required)",
    r"(?<!you )(?<!\bu )(?:dont|do not|no need (?:to|for)|(?:dont|do not) (?:want|need)) (?:a |any )?refund",
    r"no (?:era|fue|es|hubo) (?:un )?(?:cobro|cargo) (?:doble|duplicado)"
    r"|no (?:quiero|necesito|hace falta) (?:el |un |ningun )?reembolso",
    r"keine doppel\w+|doch nicht doppelt|nichts erstatten|keine (?:ruck)?erstattung notig",
)


def withdrawn(text: str) -> bool:
    """Does the customer say that there was no double charge after all, or that they want no refund?"""
    return bool(_WITHDRAWN.search(fold(text).replace("'", "")))


def takes_back(text: str) -> bool:
    """Could this stretch of a message undo a request to cancel or to refund?"""
    line = _plain(text)
    return bool(_REVERSAL.search(line)) or _says_do_not_cancel(line) or withdrawn(text)
