"""A mail without what stands under every mail of its sender: sign-off, contact details and small print."""

import re

from support_kit.text.language import everyday_words
from support_kit.text.sentences import sentences

_SIGN_OFF = re.compile(
    r"(--|(best |kind |warm )?regards|best( wishes)?|(yours )?sincerely|cheers|(many )?thanks|thank you"
    r"|(with )?(kind|best|warm)(est)? regards|thanks (and|&) regards|yours( faithfully| truly)?|cordialement"
    r"|un (cordial saludo|abrazo)|cordialmente|(freundliche |herzliche |schöne )?grü(ß|ss)e|vielen dank"
    r"|(un )?saludos?( cordiales)?|atentamente|(muchas )?gracias"
    r"|(mit )?(freundlichen?|besten?|viele|liebe) grü(ß|ss)en?|gruß|mfg|lg|vg|danke)[,.!]?",
    re.IGNORECASE,
)
_DEVICE = re.compile(
    r"(sent (from|with|via)|get|enviado (desde|de)|obtener|von|gesendet (von|mit)|envoyé de|inviato da)"
    r"( (my|mi|mon|meinem))?( (i(phone|pad|os)|(smart)?phone|android|mobile|samsung|galaxy|outlook|g?mail|yahoo|windows"
    r"|móvil|celular|handy|for|para|für))+( gesendet)?\b",
    re.IGNORECASE,
)
_STOCK_LINE = re.compile(
    r"(sent (from|with|via) |get outlook for |enviado (desde|de mi) |obtener outlook |von meinem .*gesendet"
    r"|gesendet (von|mit) |envoyé de |inviato da )[\w .-]{0,30}"
    r"|(sitz der gesellschaft|amtsgericht|registergericht|handelsregister|geschäftsführ|registered (in|office)).*",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"this (e-?mail|message)[\w ,()]{0,60} (is|are|may be|contains?) (\w+ )?(confidential|privileged|intended)"
    r"|este (mensaje|correo)[\w ,()]{0,80} (confidencial|exclusivamente)"
    r"|diese (e-?mail|nachricht)[\w ,()]{0,60} vertraulich"
    r"|if you (are not the intended recipient|(have )?received this (e-?mail|message) in error)"
    r"|si (usted )?(no es el destinatario|ha recibido este (mensaje|correo)( electrónico)? por error)"
    r"|(wenn|falls|sollten|sofern|haben|sind) sie "
    r"(nicht der (richtige|beabsichtigte) (adressat|empfänger)|diese (e-?mail|nachricht) irrtümlich)",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"confiden[tcz]|privileg|recipient|addressee|sender|prohib|authori[sz]|attachment|virus|liab|in error|disclos"
    r"|personal data|privacy|registered (?:in|office)|company (?:no|number)|environment|printing"
    r"|destinatari|remitente|autoriza|adjunt|por error|destrucci|datos|privacidad|derechos|aviso legal|ambiente|imprim"
    r"|vertraulich|empfänger|adressat|absender|unbefugt|gestattet|untersagt|irrtüm|datenschutz|personenbezogen|umwelt"
    r"|información contenida|drucken|destinataire|expéditeur|par erreur|autorisé|interdit|jointes",
    re.IGNORECASE,
)
_THIS_MESSAGE = re.compile(r"this (e-?mail|message)|este (mensaje|correo)|diese[rs]? (e-?mail|nachricht)", re.I)
_PRINTING = re.compile(
    r"(environment|umwelt|ambiente)\b.{0,60}(print|druck|imprim)|(print|druck|imprim).{0,80}(environment|umwelt|ambiente)",
    re.IGNORECASE,
)
_FULL_NAME = re.compile(r"(Dr\. )?[A-ZÀ-Ý][a-zß-ÿ]+( [A-ZÀ-Ý][a-zß-ÿ-]+){1,2}($|,| \|)")
_DETAILS = re.compile(
    r"\b\d{5}\b|\b\d{3,4}[ -]\d{3,4}|@|\||\b(St|Street|Ave|Rd|Road|Apt|Tel|Calle)\b|\bC/|stra(ß|ss)e\b"
)
_BARE_ID = re.compile(r"[A-Za-z_-]*\d{3,6}")
_POSTSCRIPT = re.compile(r"p\.? ?[sd]\b", re.IGNORECASE)
_CONTACT = re.compile(r"@|www\.|\||\d{3}")
_ORDER_WORD = re.compile(r"order|pedido|bestell|#", re.IGNORECASE)
_SPEAKS = re.compile(r"\?|\b(I|(?i:my|me|please|also|mis?|quiero|favor|ich|mein\w*|mir|bitte))\b")
_SIGNED = re.compile(
    r"\b(?i:thanks|thank you|cheers|regards|best|gracias|saludos?|danke|gr[uü](?:ß|ss)e?),?\s+(\w+(?: \w+)?)\.?$"
)
_ADDRESS = re.compile(r"(?<!\S)(?:(?i:tel|phone|mobile?|móvil|fax)[.: ]+(?=[+(\d])|(?:\S*[@\d|]|www\.)\S*)")
_OWN_VOICE = re.compile(r"\b(I|(?i:my|me|mis?|quiero|ich|mein\w*|mir))\b")


def unsigned(own: str, whole: str) -> str:
    """All that the sender wrote, less what is known to be a name, an address or small print. Any other word stays."""
    request = set(sentences(own))
    if (signed := _SIGNED.search(own)) and _is_name(signed[1]):
        own = own[: signed.start(1)]
    lines = [_DEVICE.sub("", _without_footer(line)) for line in whole.splitlines()]
    trimmed = [
        _ADDRESS.sub("", each) for each in sentences("\n".join(lines)) if each not in request and each not in own
    ]
    return "\n".join([own, *(each for each in trimmed if not (_is_name(each) or _SIGN_OFF.fullmatch(each)))])


def _is_name(text: str) -> bool:
    """ "Dana Fox" is one, and "Keep It" is not."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    everyday = sum(word.lower() in everyday_words() for word in words)
    return all(word[0].isupper() for word in words if len(word) > 3) and 2 * everyday < max(len(words), 1)


def without_signature(lines: list[str]) -> list[str]:
    """After a sign-off, drop names and contact details. A sentence or a P.S. may be a request, so it stays."""
    kept: list[str] = []
    sign_off, begun, signed = None, False, False
    lines = [line.strip() for line in lines]
    lines = [line for line in lines if not _DEVICE.fullmatch(line)]
    lines = lines[:1] + [rest for line in lines[1:] if (rest := _without_footer(line)) or not line]
    for line in _without_address_block(lines):
        if sign_off is None and begun and _SIGN_OFF.fullmatch(line):
            sign_off = line
        elif _POSTSCRIPT.match(line):
            kept.append(line)
            sign_off, signed = None, False
        elif sign_off and _is_detail(line):
            signed = signed or line.istitle()
        elif not (sign_off == "--" or (begun and _STOCK_LINE.fullmatch(line)) or (signed and _is_impersonal(line))):
            kept.append(line)
            begun = begun or bool(line)
    return kept


def _is_impersonal(line: str) -> bool:
    """Below the name, a job title or a slogan asks nothing and does not speak of its writer."""
    return not (_SPEAKS.search(line) or _ORDER_WORD.search(line) or _BARE_ID.fullmatch(line))


def _without_footer(line: str) -> str:
    """Small print is known by its stock of words. A server may join it to the customer's line, whose words stay."""
    found = _DISCLAIMER.search(line)
    if not (found or _PRINTING.search(line) or len(set(_SMALL_PRINT.findall(line.lower()))) > 2):
        return line
    start = found.start() if found else len(line)
    after = [each for each in sentences(line[start:])[1:] if not _THIS_MESSAGE.search(each) or _OWN_VOICE.search(each)]
    rest = sentences(line[:start]) + after
    return " ".join(each for each in rest if _OWN_VOICE.search(each) or not _SMALL_PRINT.search(each))


def _without_address_block(lines: list[str]) -> list[str]:
    """A last paragraph that opens with a full name and holds nothing but contact details needs no sign-off."""
    start = max((row + 1 for row, line in enumerate(lines[:-1]) if not line), default=0)
    block = lines[start:]
    if not (start and _FULL_NAME.match(block[0]) and all(map(_is_detail, block))):
        return lines
    # A product's name beside its order number looks much the same, so one number is not enough.
    details = _DETAILS.findall(" ".join(block))
    return lines[:start] if len(details) > 1 or (details and not re.search(r"\d", "".join(block))) else lines


def _is_detail(line: str) -> bool:
    words = line.split()
    if _ORDER_WORD.search(line) or _BARE_ID.fullmatch(line):
        return False
    return (len(words) <= 6 and line.istitle()) or (len(words) <= 10 and bool(_CONTACT.search(line))) or not words
