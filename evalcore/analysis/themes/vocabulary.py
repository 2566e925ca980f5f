"""Words that say nothing about a question's subject.

Other languages are grouped too, since short words weigh little anyway, but their labels may hold such words.
"""

_COURTESY = {
    "English": """afternoon cheers dear hello help hey hi kindly know like morning please pls question regards
        sorry tell thank thanks wondering""",
    "Dutch": """alsjeblieft alstublieft alvast aub bedankt dank dankjewel goedemiddag goedemorgen graag groet
        groeten groetjes hallo hoi vertel vertellen vraag vraagje weten""",
    "German, French, Spanish": "bitte danke bonjour merci plaît svp favor gracias hola",
}

_GRAMMAR = {
    "English": """a about after again all already also am an and another any anyone anything are as at be
        because been before being but by can can't cannot could did didn't do does doesn't don't for from get
        give go going good got had has have having he her here him his how i i'd i'll i'm i've if im in into
        is isn't it it's its just let many may me might much must my need no not now of on one or other our
        out shall she should so some something still than that the their them then there these they this those
        to too up us very want was way we were what what's whats when when's where where's which who why will
        with won't would yes yet you you're your""",
    "Dutch": """aan al alle alles als ben bij daar dan dat de deze die dit doe doen door dus een eens en er
        even ga gaan gaat geef geen haar had heb hebben hebt heeft het hier hij hoe hoeveel hun iets ik in is
        je jij jouw jullie kan krijg kun kunnen kunt laat m'n maar mag me met mij mijn moet moeten na naar
        niet nog nu of om ons onze ook op over te tot u uit uw van veel voor waar waarom wanneer was wat we
        wel welk welke werd wie wij wil willen word worden wordt zal ze zij zijn zo zou""",
    "German": """auf aus bei das dem der des ein eine einen einem einer es für gibt habe ich ist kann mein
        meine meinen meiner mich mir mit muss nicht oder sich sie sind und viel viele vom von wann warum
        welche wer wird wo zu zum zur""",
    "French": """à au aux avec ce cette combien comment dans du est est-ce et il j'ai la le les ma mes mon ne
        nous où par pas peux pour pourquoi puis-je quand que quel quelle quels qui sont sur un une vous""",
    "Spanish": """como cómo con cuál cuándo cuánto cuántos del dónde el las lo los mi mis para por puedo qué
        quiero se su tengo una y""",
    "Chinese": "我 你 您 的 了 吗 呢 吧 是 在 有 和 怎 么 什 如 何 哪 里 请 问 想 要 可 以 能 这 那 个 多 少",
    "Japanese": " ".join(map(chr, range(ord("ぁ"), ord("ゖ") + 1))),
}

# These help to group questions, but in a label they say little.
_VAGUE = {
    "English": """able allowed anymore around away back between check currently during each else enough ever
        every exactly find immediately last left next recently set time times look looking lot made make more
        most off only over per possible put really right same see show since soon take taken through under
        until use used using while without today tomorrow tonight yesterday monday tuesday wednesday thursday
        friday saturday sunday january february march april june july august september october november
        december two three four five six seven eight nine ten""",
    "Dutch": """af eigenlijk elke huidige komen komt krijgen maak maken meer mogelijk neem nemen nodig precies
        s staan staat steeds tijdens toe toon tussen vind vinden voeg zet zie zien zit zoek zonder vandaag
        morgen vanavond gisteren maandag dinsdag woensdag donderdag vrijdag zaterdag zondag januari februari
        maart mei juni juli augustus oktober twee drie vier vijf zes zeven acht negen tien""",
}

COURTESY = frozenset(" ".join(_COURTESY.values()).split())
FILLER = COURTESY | frozenset(" ".join(_GRAMMAR.values()).split())
STOP_WORDS = FILLER | frozenset(" ".join(_VAGUE.values()).split())
