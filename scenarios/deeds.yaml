# The words that the grounding check knows, in English, Spanish and German. Each entry is a list of regular expressions
# for text in lower case, with no accents and with 0 for every digit. "…" is a short gap within one clause.

# What mentions a deed or a state. `text/deeds.py` says which facts back each.
deeds:
  refund:
    - refund\w*|reimburs\w+|repa(id|y\w*)|revers(ed|al|e|ing)|credit(ed|ing)|money back|(its|the) way back|(get|have|see)…(0+|money) back
    - (sent|send|sending|paid|pay|put|given|gone|heading|headed|way|coming|going|wired|transferred)…(?<!get )(?<!welcome )back(?! to (you|us)\b| in touch)(?=.*(0|card|account))
    - (money|amount|funds|payment|charge|0)…(returned|removed|voided|released|back (on|in|to) your)
    - (returned|returning|removed|voided)…(money|amount|funds|payment|charge|dollars|[$€£]0+|card)
    - reembols\w+|reintegr\w+|abon(ad[oa]s?|amos|aremos|ara)|restitu\w+|(?<!como )devuelt[oa]s?|devolv(imos|eremos|i|ere)|revertid[oa]
    - devolucion del? (dinero|importe|cargo|duplicado|0+)
    - \w*erstatt\w+|gutgeschrieben|gutschrift|zuruck(ge(bucht|zahlt|gangen)|uberwiesen)|uberwiesen|ruck(zahlung|buchung)
    - ruckgangig|(geld|\w*betrag|\w*beitrag|0)…(wieder auf|zuruck)
  new refund:
    - (just|now) (refunded|issued|sent|processed)|(a|another) (new|second|further) refund|another refund|refunded…(again|today|just now)|(ive|i have|i) (refunded|issued|processed)|just…(refunded|issued)|fresh refund
    - acab(o|amos) de (reembols|devol|emit)\w+|(soeben|gerade|jetzt|erneut)…erstattet
  approval:
    - approved|authori[sz]ed|accepted|granted|signed off|(are|re|is) (fully )?(eligible|entitled|covered)|qualif(y|ies)
    - aprobad[oa]|aprobo|autorizad[oa]|aceptad[oa]|tienes? derecho|genehmigt|freigegeben|bewilligt|akzeptiert|anspruch auf
  awaiting approval:
    - (pending|awaiting|needs?|requires?|for) (\w+ ){0,2}approval|(pendiente de|necesita|requiere) (\w+ )?aprobacion|freigabe
  rejection:
    - declined|denied|rejected|ineligible|rechazad[oa]|denegad[oa]|abgelehnt
  duplicate:
    - duplicat\w+|twice|double\b(?![ -]check)|over(charg|paid)\w*|more than once|(second|extra) (charge|payment)
    - duplica\w+|doble|dos veces|de mas|doppel\w+|zweimal|zweite (abbuchung|belastung)
  duplicate found:
    - (were|was|been) (indeed |in fact )?((charged|billed) twice|(double|over)[ -]?(charged|billed))
    - (found|confirm\w*|can see|shows?|there (is|was)) (indeed )?(an?|the|two) (duplicate|double|second|extra|charges|payments)
    - (encontrado|confirm\w+|veo|hay) (un|el) (cargo|cobro) (duplicado|doble)|se (te |le )?(cobro|ha cobrado) dos veces
    - wurden?…(doppelt|zweimal) (abgebucht|belastet|berechnet)
  cancellation:
    - cancel\w*|terminat(ed|ion)|unsubscribed|(membership|subscription|plan)…(ended|closed|stopped|will end|ends|deactivated|expires?)
    - (ended|closed|stopped|deactivated) your|renew\w*…(off|disabled)|(turned|switched) off|disabled
    - anul\w+|baja|(ge)?kundig\w+|storn\w+|beendet
  order cancelled:
    - (order|purchase|shipment)s?( (?!membership|subscription|plan)\S+){0,5} cancell?ed|cancell?ed…(order|purchase|shipment)s?
    - pedidos?…(cancel|anul)ad[oa]s?|(cancel|anul)ad[oa]s?…pedidos?|bestellung\w*…storniert
  renewal:
    - (will|wont|would|to|it|not|longer) (still |automatically |auto-?)*renews?|renews|longer (active|a member)|be (automatically )?renewed
    - (will|\w*ll|wont|not|longer) (still )?be (charged|billed)(?! twice)|(further|more|future) (membership )?(charges|payments)
    - (se )?renovara|renueva|cobrara|cobraremos|verlangert|weiteren (abbuchungen|kosten)
  end at once:
    - effective (immediately|today|now)|immediate effect|(access|benefits|perks)…(ended|(end|stop)s? (now|today|immediately|right away))
    - efecto inmediato|(acceso|ventajas|beneficios)…(termina\w*|finaliza\w*) (hoy|ahora|de inmediato)|sofortiger wirkung|(ab|endet) sofort
  membership:
    - (membership|subscription|plan) (is|remains) (still |currently |now )?active(?! until| through| till)|have an active
    - (suscripcion|membresia) (esta|sigue) activa(?! hasta)|mitgliedschaft ist (noch |weiterhin )?aktiv(?! bis)
  delivery:
    - (?<!be )(?<!being )(?<!get it )delivered|(?<!to have )arrived|dropped off
    - (?<!sera )(?<!ser )entregad[oa]s?|llegad[oa]s?(?<!llegada)|entrego|llego|angekommen|eingetroffen
    - (wurde|ist|als|bereits|schon|hat|haben|status)\b((?!wird|soll)[^,]){0,60}\b(zugestellt|(aus)?geliefert)(?! werden| wird)
  arrival:
    - (will|should) (arrive|be delivered|ship|be shipped)|ships|llegara|sera entregado
  shipping:
    - (?<!be )(shipped|dispatched)|left (our|the) warehouse|(?<!sera )despachad[oa]|(pedido|paquete)…(?<!sera )(enviado|salido)
    - (wurde|ist|haben|bereits|schon|status)\b((?!wird|soll)[^,]){0,60}\b(verschickt|versendet|versandt)(?! werden| wird)
  transit:
    - (on|en) (its|the) way|in transit|en route|(en|de) camino|en transito|with the (courier|carrier)|unterwegs|auf dem weg
  preparing:
    - being (prepared|packed)|(preparing|packing) (your|order|it)|still (being )?process\w+|preparando|en preparacion|vorbereitet|in vorbereitung|wird…(gepackt|verpackt)
  delay:
    - delayed|running (late|behind)|held up|retrasad[oa]|(tiene|lleva|sufrido) (un )?retraso|verspatet|verzogert
  on time:
    - on (time|schedule|track)|ahead of schedule|a tiempo|sin retrasos?|punktlich|planmassig
  hand-off:
    - (will|ll|shall) (\w+ )?(get back|follow up|be in touch|contact|reach out|write to|reply|respond|keep you|let you know|update you|e-?mail)
    - hear (back )?from (us|them|our|a|that)|escalat\w+|forward(ed|ing)|(opened|created|raised|logged) an? (\w+ )?(ticket|case)
    - (pass(ed|ing)|hand(ed|ing)|sent|shared|flagged|referred|routed|transferr\w+|connect\w+)…(team|colleague|specialist|person|agent|someone|along)
    - (team|colleague|specialist|manager|someone|person|agent)…(will|ll)
    - (pondra|pondran|pondremos) en contacto|(contact|comunic|respond|escrib|avis|inform|atend)[aei]r(an?|emos|e)|(tendras?|recibiras?) noticias
    - escalado|abierto una?|(pasado|trasladado|remitido|derivado|enviado)…(equipo|departamento|companer\w+)|mantendre\w*
    - melde[nt]? (\w+ )?(sich|uns|mich)(?! (gern|bitte|einfach|jederzeit))(?<!melden sie sich)|(wird|werden) (sich|uns)…melden
    - weiterge(leitet|geben|reicht)|kontaktiert (sie|dich)|horen von uns|auf dem laufenden|kommt…auf (sie|dich) zu
    - keep an eye on (it|this|the|your (order|parcel))(?<!can keep an eye on it)|(gebe|geben wir|sage|sagen wir) (ihnen|dir)…bescheid|kummert sich
  fix:
    - consider it done|taken care of|all set|all sorted|resolved|resuelto|solucionado|erledigt|behoben
  billing team:
    - (billing|payments?|finance) (team|department|specialist)s?|(equipo|departamento) de (facturacion|pagos)|buchhaltung|abrechnungsteam
  returns team:
    - returns (team|department|specialist)s?|(equipo|departamento) de devoluciones|retouren-?(team|abteilung)
  technical team:
    - (technical|tech|engineering) (support )?(team|department|specialist)s?|engineers|(equipo|soporte) tecnico|technik-?team|technische\w? team
  manager:
    - managers?|supervisors?|gerente|vorgesetzte\w?|teamleit\w+
  # No fact backs the rest, though a help article may.
  gift:
    - replac\w+|exchanged|vouchers?|coupons?|discount\w*|(store|account|a) credit(?! card)|gift card|compensat\w+|goodwill|complimentary
    - (?<!feel )(?<!re )(?<!-)free(?! to)|(?<!thats )(?<!that is )(?<!this is )(?<!ones )on (us|the house)$|at no (extra |additional )?(cost|charge)|(loyalty|bonus|reward) points|upgrad\w+|waiv\w+
    - (return|shipping|prepaid) label|(new|another) one|keep the (item|product|damaged|broken)|(can|may|just) keep it|yours to keep|(no need|dont need|dont have) to (return|send)
    - reemplaz\w+|sustitu\w+|repuesto|cupon|descuento|un vale|compensacion|etiqueta|gratis|gratuit\w+|regalo|(uno|una|articulo|producto) nuev[oa]
    - ersatz\w*|\w*gutschein\w*|rabatt\w*|guthaben|entschadigung|\w*(etikett|label)|kostenlos\w*|kostenfrei\w*|kulanz|umgetauscht
  promise:
    - guarantee\w*|promise|(definitely|certainly) (arrive|be (approved|refunded|delivered|there))|(never|wont|not) happen again|formality
    - (will|\w*ll|should) (be )?approved?|no approval|(first|next) in (line|the queue)|refunded (both (\S*0 )?(charges|payments)|(the|your) (entire|whole) order)
    - priorit\w+|expedit\w+|fast-?track\w*|as urgent|front of the queue|(immediately|instantly|right away) (on|in) your
    - (already|now) (be )?(in|on|back on|visible on|showing on) your (account|card|statement)
    - garanti\w+|promet\w+|priori\w+|como urgente|versprech\w+|bevorzugt|beschleunigt|als dringend
  fee:
    - fees?|penalty|comision|penalizacion|\w*gebuhr\w*
  message:
    - confirmation (e-?mail|message|text)(?= (is|has|will|should|was|shortly|soon|to))|(receive|get|sent|send)…(confirmation|receipt)(?<!order confirmation)(?<!your receipt)(?<!the receipt)
    - (sent|e-?mailed|texted) you (an? )?(\w+ )?(e-?mail|link|code|text|message)|e-?mailed|(will|ll) (\w+ )?(call|phone|ring|text)|give you a (call|ring)|call ?back
    - (recibiras?|enviado|enviaremos)…(correo|e-?mail|confirmacion|enlace)|llamar(an?|emos|e)
    - (erhalten|bekommen|erhaltst)…bestatigung\w*|bestatigung…(geschickt|gesendet|unterwegs)|(ruft|rufen) (sie|dich)(?! uns)|ruckruf|anrufen wird
  payment method:
    - paypal|venmo|klarna|apple pay|bank transfer|(to|into) your bank account|che(que|ck) in the|by che(que|ck)|in cash|visa|mastercard|amex
    - transferencia|(a|en) (tu|su) cuenta bancaria|en efectivo|uberweisung|bankkonto
  whereabouts:
    - delivered…to (your|the|a) (neighbou?r|porch|mailbox|reception|front|locker|door)\w*|handed to an?
    - out for delivery|currently (in|at)(?! transit)|left (it )?(at|with|in|on|by)|signed (for|by)|(at|in|through|reached) (\w+ ){0,3}(depot|hub|facility|cent(er|re)|customs|locker)|(been|was|is) lost
    - en reparto|aduana|(dejado|dejo) (en|con)|firmado|in (der )?zustellung|zoll|abgegeben|abgelegt|paketzentrum|packstation|filiale|zur abholung|ready for (pick-?up|collection)
    - (shipped|dispatched|sent|left \w+ warehouse)( out)?( \w+ \w+)? on (the )?(0|[a-z]+ 0|[a-z]+day)\w*|(envio|enviado|salio) el 0+|am 0…(versandt|verschickt|versendet)
  cause:
    - (due to|caused by|because of|result of) (an? |the )?(\w+ ){0,2}(glitch|bug|error|outage|weather|snow|holidays?|storm|strike|demand|volume|shortage|issue)
    - known (issue|bug|problem)|bank (made an )?error|bank made|(will|should) (disappear|drop off|fall off)|(another|different) (customer|account holder)|(system|technical|processing) (glitch|error)|(temporary|pending|authori[sz]ation) (hold|authori[sz]ation)|out of stock|backorder\w*
    - debido a (un|una|la|el) (\w+ )?(error|fallo|temporal|huelga|demanda)|error (del sistema|tecnico)|agotad[oa]
    - systemfehler\w*|technische\w+ fehler\w*|unwetter\w*|streik\w*|bekannte\w (fehler|problem)
  change:
    - (address|password|account|e-?mail|details|data|card|bug|issue|problem|site|app) (\w+ ){0,3}(updated|up to date|changed|reset|deleted|unlocked|locked|blocked|fixed|restored)
    - (pick-?up|collection|recogida|abholung)…(scheduled|booked|arranged|programada|gebucht|beauftragt)|(courier|driver)…(collect|pick)
    - paused|reactivated|downgraded|pausad[oa]|pausiert|wir (schicken|senden|holen|tauschen)|(schicken|senden|holen|tauschen) wir|te (enviamos|mandamos)

# Any other act is found by its grammar: "I have ...ed", "we will ...", "has been ...ed". The last group is the verb.
acts:
  en:
    - '(?:i|we|team)(?:ve| have| has| had)?(?: (?:also|just|now|already|gone ahead and|went ahead and|\w+ly))* (\w+[^e]ed|sent|made|put|set|reset|given|gave|told|spoken?|paid|took|taken|let)'
    - '(?:i|we|they|team)(?:ll| will|m going to| am going to| is(?= \w+ing))(?: (?:also|now|then|be|go ahead and|\w+ly))* (\w+)'
    - '(?:im|i am|we are)(?: (?:also|now|already|\w+ly))* (\w+ing)'
    - '(?:(?:has|have|s|ve)(?: also| now| already)? been|will(?: also)? be|is now|is being|are being)(?: \w+ly)? (\w+[^e]ed|sent|made|put|set)'
    - and (\w+[^e]ed|sent|put|set) (?:your|you|an?)
  es:
    - y (\w+(?:ado|ido)) (?:tu|su|una?)
    - '(?:he|hemos|se han?|han? sido|han? quedado)(?: ya)? (\w+(?:ado|ada|ido|ida)s?|hecho|puesto|abierto|resuelto)'
    - (\w+[aei]remos|\w{3,}are)
    - (?:acabo de|acabamos de|voy a|vamos a) (\w+)
  de:
    - und (?:ihr\w*|dein\w*|ein\w*) (?:\w+ ){1,4}(\w*ge\w{3,}t|\w+iert)$
    - (?:habe|haben|wurde|wurden)\b(?:(?! und ).){0,80} (\w*ge\w{3,}(?:t|en)|(?:ver|be|er|ent|hinter)\w{3,}t|\w+iert)(?= und |$)

# The verbs that an act may have: those that change nothing, and those of a deed that the facts back. Each is a word's start.
verbs:
  always: >-
    check double look review search exam verif confirm receiv not want hop tried try locat compar spot identif investigat
    understand appreciat apologi enjoy lov miss help assist happy glad here able more sorry sad delighted pleased afraid
    see seeing find take taken took get do need have pull track sort dig gladly welcom keep made make let work shar writ reach
    ask charg bill plac experienc frustrat worri caus expect estimat schedul mark unable deal wait us sign logg includ listed
    show go going happen shown detect discover ran run be ready
    revis comprob verific consult mir busc encontr recib vist podid pod ayud sido tenid esta dejad cobr llega ech esper agradec
    localiz detect ocurr caus quer hecho realiz produc pasad entreg decid factur dese prefer atend compare software
    gepruft uberpruft nachge angesehen angeschaut gefunden gesehen erhalten bekommen festgestellt gemeldet geschrieben abgebucht
    belastet berechnet bestellt bezahlt gezahlt gewartet gehabt gemacht kontaktiert gewandt erreicht verstanden bestatigt gewesen
    entdeckt gekauft verwendet genutzt entschieden gefragt kontrolliert verbucht eingegangen gelesen hingewiesen geschenkt
  refund: >-
    refund reimburs issu process sent send return revers credit put paid correct fix resolv appl initiat complet remov approv arrang
    reembols devol reintegr abon restitu emit proces tramit efectu envi correg resuelt solucion gestion revert
    erstattet zuruck veranlasst gutgeschrieben uberwiesen korrigiert angewiesen ausgefuhrt durchgefuhrt bearbeitet behoben
  cancellation: >-
    cancel end clos stop terminat turn switch disabl deactivat process complet set renew
    anul dado dada tramit proces desactiv efectu gestion gekundigt beendet storniert bearbeitet verlangert deaktiviert durchgefuhrt
  preparing: prepar pack process ship dispatch deliver sent envi prepar vorbereitet verpackt bearbeitet
  delay: delay held retras verzogert
  delivery: deliver entreg zugestellt geliefert
  shipping: ship dispatch deliver sent hand pick envi salid despach versandt versendet verschickt ubergeben zugestellt geliefert
  hand-off: >-
    pass report told forward escalat sent send hand shar flag refer rout transfer connect open creat rais submit assign put in follow contact
    repl respond update guid walk advis handl explain provid approv decid pick notif alert record request give discuss go
    traslad remit deriv envi escal abiert cread registr transfer comunic inform avis escrib puest solicit asign
    weiter ubergeben ubermittelt eroffnet erstellt angelegt aufgenommen gesendet geschickt eskaliert erfasst eingereicht informiert

# How a mention can fall short of a claim.
idioms:
  - no (worries|problem|doubt|further action|action|te preocupes|se preocupe|dudes?)|(dont|do not|not to) (worry|hesitate)|not only|keine sorge
  - (without|with no|sin( ningun\w?)?|ohne( weitere)?) (further |any )?(delay|cost|fee|problem|issue|question|coste?|demora|problema|abzug|kosten)s?
  - should(nt| not| never) have( been)?|no questions asked|nothing (more|else|further)|no solo|nicht nur|nada menos
negations:
  - not|no(?! ?#?0)|nothing|none|never|neither|nor|cannot|unable|without|(is|was|are|were|has|have|had|do|does|did|ca|wo|could|would|should)nt
  - ni|nada|ningun\w?|sin|nunca|nichts?|kein\w{0,2}|weder|ohne
suppositions:
  - if|once|whether|unless|until|when|after|before|as soon as|in case|should (you|it|the)|wish i could|(might|may) (look|seem)|would have|wann|(would you like|do you want|shall i|want) (me|us|to)
  - si|cuando|una vez|en cuanto|hasta que|antes de|en caso|wenn|falls|sobald|ob|sollten?|bevor|nachdem
wishes:  # before a mention
  - (request(ed|ing)?|asked|asking|like|want(ed)?|wish(ed)?|question|message|about|regarding|trying|look|looking|hoping)( (to|into|for|about|on|an?|the|your|this|that|possible|us))*
  - (solicitud|peticion|consulta|quieres?|deseas?|sobre)( (de|del|el|la|tu|su|una?))*|(anfrage|bitte|wunsch|frage|antrag)( (zur?|um|auf|nach|einer?|ihrer))*
requests:  # after one, or in it
  - (request|inquiry|enquiry|question|query|policy|options?)s?|\w+(anfrage|antrag|wunsch)
awaited:  # a refund that waits for approval is spoken of in a sentence with one of these
  - approv(al|e|es)|review\w*|sign[ -]?(it )?off|pending|await\w+|waiting|needs?|requires?|must|once|if|before|only|team|colleague|decision
  - aproba(cion|r\w*)|apruebe\w?|autori(ce|zacion|zar\w*)|revis\w+|pendiente|necesita|requiere|debe|visto bueno|una vez|cuando|equipo
  - freigabe|freigeben|genehmig(ung|en)|pruf\w+|muss|bedarf|braucht|notig|sobald|erst
done:  # marks a clause that tells of something accomplished or certain
  - (have|has|ve|s|was|were|is)( (also|just|now|already|been|\w+ly))* (refunded|issued|processed|approved|credited|returned|reversed|completed?|initiated|on its way|signed off|confirmed|sending)
  - (i|we) (refunded|issued|approved)|status:? (approved|complete\w*|issued|refunded)
  - aprobo|(he|hemos|ha|han|sido|fue|esta) (ya )?(reembolsad|devuelt|aprobad|emitid|procesad|autorizad)[oa]s?
  - (habe|haben|wurde|wurden|ist)…(erstattet|genehmigt|freigegeben|veranlasst)(?! werden| ist| wurde| wird)
undone:  # marks a clause that does not say that the deed is done
  - (will|\w*ll|can|to|must|please) (refund|cancel|request|get a refund)|will be cancell?ed(?= once| when| after| if)|(reembolsa|cancela)r(e|emos)?|(erstatten|kundigen) (konnen|mochten)|konnen sie

# A clause that only thanks, regrets or wishes may repeat the customer's words, whatever they are.
courtesy:
  - love to|thanks|thank you(?<!a thank you)|sorry|apolog\w+|appreciate|understand\w*|hope|wish\w*|enjoy
  - gracias|agrade\w+|siento|sentimos|lament\w+|disculp\w+|entiend\w+|entendemos|esper(o|amos)|dese(o|amos)
  - ^dass|danke?|leid|entschuldig\w+|bedauer\w*|verstehe\w*|hoffe\w*|wunschen?

# What a reply must say, where the action is no deed. It may say it in any of these ways.
required:
  no_duplicate_found:
    - '{negations}'
    - once|single|(only|just) (\w+ )?one|empty|correct\w*|match\w*|una (sola )?vez|un (solo|unico)|solo un|einmal|nur eine|einzige|korrekt|fehlt
  order_not_found: ['{negations}', trouble (find|locat)\w+]
  no_subscription_found: ['{negations}', already|inactive|ya|bereits]
  ask_order_id: ['number|which order|order id|numero|que pedido|\w*nummer|welche\w? bestellung']
  ask_login: ['(sign|log)(ged|ed|ging|ing)?[ -]?in(to)?|sesion|identifi\w+|anmeld\w+|angemeldet|melde\w*…an|\w*logg\w+']

# The words in and around figures. Here a digit stands for itself.
months:
  - january jan enero ene januar janner
  - february feb febrero februar
  - march mar marzo marz
  - april apr abril abr
  - may mayo mai
  - june jun junio juni
  - july jul julio juli
  - august aug agosto
  - september sep sept septiembre
  - october oct octubre oktober okt
  - november nov noviembre
  - december dec diciembre dic dezember dez
weekdays:
  - monday lunes montag
  - tuesday martes dienstag
  - wednesday miercoles mittwoch
  - thursday jueves donnerstag
  - friday viernes freitag
  - saturday sabado samstag sonnabend
  - sunday domingo sonntag
units:
  minute: min(?:ute[sn]?|utos?|s)?
  hour: hours?|hrs?|h|horas?|stunden?|std
  business day: (?:business|working|work)[ -]?days?|dias? (?:habil|laborable|laboral)\w{0,2}|(?:werk|arbeits|bankarbeits|geschafts)tag\w{0,2}
  day: (?:calendar )?days?|dias?|(?:kalender)?tag(?:e[ns]?|s)?
  week: weeks?|semanas?|wochen?
  month: months?|mes(?:es)?|monat(?:e[ns]?|s)?
  year: years?|anos?|jahr(?:e[ns]?)?
currencies:
  CAD: cad|ca?\$|canadian dollars?|dolares canadienses|kanadische\w? dollar
  AUD: aud|au?\$|australian dollars?|dolares australianos|australische\w? dollar
  USD: usd|us ?\$|\$|(?:us[ -]|u\.s\. )?dollars?|dolar(?:es)?|bucks
  EUR: eur|€|euros?
  GBP: gbp|£|(?:british )?pounds?|libras?|(?:britische\w? )?pfund|quid
  CHF: chf|(?:swiss )?francs?|francos?|(?:schweizer )?franken
  JPY: jpy|¥|yen(?:es)?
  INR: inr|₹|rupees?|rupias?|rupien
  MXN: mxn|mx\$|pesos?
  cents: cents?|centavos?|centimos?|¢
  "": nzd|sek|nok|dkk|pln|czk|brl|cny|ars|clp|cop|zar|sgd|hkd|kronor|kronen|zloty|yuan|reais|btc
one:  # before a unit of time
  - (?:within|in|about|takes?|for|en|de|tarda|innerhalb|binnen|dauert|braucht|etwa) (?:an?|un[ao]?|ein\w{0,2})
few:
  - a few|a couple of|several|next few|coming|half an?|a matter of|within
  - un[oa]s poc[oa]s|un[oa]s|poc[oa]s|(?:un|1) par de|vari[oa]s|proxim[oa]s|media|cuestion de|paar|wenige[nr]?|einige[nr]?|nachsten|halbe[nr]?
relative:
  - tomorrow|tonight|overnight|yesterday|christmas|noon|midday|(?:this|next|last|end of the) (?:week|month|year)
  - (?:this|next|by the|before the) weekend|(?:later|by|end of|before the end of the) (?:to)?day|this (?:afternoon|evening)
  - (?<!la )manana|ayer|navidad|(?:esta|proxima) semana|semana que viene|fin(?:al|ales)? del? (?:mes|ano|semana)
  - (?:este|proximo) (?:mes|ano)|esta (?:tarde|noche)
  - (?<!guten )(?:uber)?morgen|gestern|weihnachten|(?:noch|bis) heute|heute (?:noch|abend)
  - (?:diese|nachste|kommende)[nr]? (?:woche|monat)|(?:monats|jahres)ende|ende de[rs] (?:woche|monats|jahres)
due today:
  - \w*(arriv|deliver|lleg|entreg|kommt|zugestellt|ship|see it|appear|call|contact|reply|touch)[^.!?,]{0,25}\b(today|hoy|heute)
carriers:
  - dhl|(?<!-)ups|fedex|usps|dpd|gls|hermes|evri|correos|seur|royal mail|ontrac|purolator|yodel|tnt|mrw
labels:  # the words before an id that say which one it is
  order_id: order|pedido|bestellung|bestellnummer
  card: ending|ends|card|terminada|tarjeta|endung|karte
  tracking: tracking|seguimiento|sendungsnummer
  amount: refunded|reembolsado
amounts:  # the words near an amount that say which one it is. "In total" sums a refund up.
  amount:
    - \w*(refund|credit|returned|reembols|reintegr|devol|devuel|erstatt|zuruck|ruckzahl|gutgeschr)\w*|back
  total:
    - (?<!in )(?<!en )(?<!refund )(?!(?<=\ba )total of|(?<=un )total de|total refund)total
    - totals|costs?|price|worth|each|coste|precio|cada|je|\w+summe|\w*wert|gesamt\w+|kostet

# For comparing a reply with an article.
small:
  - (that|this|with|your|have|will|also|from|them|they|there|just|each|every|offer)\w*
  - (para|como|cada|tambi|puede|est[aeo]|eine|ihre|auch|konn|werd|wird|sind|jede|biet)\w*
lacking:  # a clause with one of these says neither yes nor no
  - '{suppositions}'
  - off|out|free|final|only|except|avoid|instead|hidden|solo|salvo|evit\w+|nur|ausser|\w+frei|weg\w*
free:
  - free|at no \w* ?(cost|charge)|gratis|gratuit\w+|kosten(los|frei)\w*
past:
  - has|have|ive|weve|been|was|hemos|he|ha|sido|habe|haben|wurde|wurden
